{{ config(materialized='view') }}

select
    'corpus.ages' as evidence_id,
    case
        when new_items is null then 'not_measurable'
        when undated_items > 0 then 'lower_bound'
        else 'exact'
    end as basis,
    case
        when new_items is null then 'No item has a date. Give the corpus a created_at column.'
        when undated_items > 0
            then format('Items with no date ({:,}) are not counted as new.', undated_items)
    end as reason
from {{ ref('reach_summary') }}

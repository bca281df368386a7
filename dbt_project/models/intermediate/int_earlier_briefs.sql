{{ config(materialized='view') }}

select
    totals.item_id,
    totals.last_served_at,
    case
        when not {{ is_probe('totals.is_named_probe', 'totals.agent') }} then totals.last_served_at
    end as last_organic_at
from {{ ref('int_earlier_serves') }} as totals
where totals.surface = 'brief'

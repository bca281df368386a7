{{ config(materialized='view') }}

-- Which logs count, and which item a hash names, can change, so neither is rolled up.
select totals.* replace (coalesce(hashed.item_id, totals.item_id) as item_id)
from {{ ref('int_serve_rollup') }} as totals
inner join {{ ref('int_event_logs') }} as logs
    on totals.source = logs.source and totals.surface = logs.surface
left join {{ ref('int_hashed_ids') }} as hashed on totals.item_id = hashed.hashed_id

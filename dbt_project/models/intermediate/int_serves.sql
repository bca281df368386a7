{{ config(materialized='view') }}

select serves.* replace (coalesce(hashed.item_id, serves.item_id) as item_id)
from {{ ref('stg_serves') }} as serves
inner join {{ ref('int_event_logs') }} as logs
    on serves.source = logs.source and serves.surface = logs.surface
inner join {{ source('audit', 'run') }} as run on serves.served_at < run.as_of
left join {{ ref('int_hashed_ids') }} as hashed on serves.item_id = hashed.hashed_id
{{ without_canary('serves') }}
-- What the application left out of its prompt reached no agent.
where serves.is_cut is not true

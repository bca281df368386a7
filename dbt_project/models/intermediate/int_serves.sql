{{ config(materialized='view') }}

select serves.*
from {{ ref('stg_serves') }} as serves
inner join {{ ref('int_event_logs') }} as logs
    on serves.source = logs.source and serves.surface = logs.surface
inner join {{ source('audit', 'run') }} as run on serves.served_at < run.as_of

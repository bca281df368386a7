{{ config(materialized='view') }}

-- A span's document that has no id is known by the hash of its content.
with by_content as (
    select
        'sha256:' || content_hash as hashed_id,
        min(item_id) as item_id
    from {{ ref('int_live_items') }}
    where 'otlp' in (select seen.source from {{ source('audit', 'observations') }} as seen)
    group by all
)

select serves.* replace (coalesce(by_content.item_id, serves.item_id) as item_id)
from {{ ref('stg_serves') }} as serves
inner join {{ ref('int_event_logs') }} as logs
    on serves.source = logs.source and serves.surface = logs.surface
inner join {{ source('audit', 'run') }} as run on serves.served_at < run.as_of
left join by_content on serves.item_id = by_content.hashed_id

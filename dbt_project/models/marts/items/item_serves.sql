-- It has the whole log, so it stays a view of the archive.
{{ config(materialized='view', tags='internal') }}

with serves as (
    select * from {{ ref('int_serves') }}
    union all by name
    select cut.* from {{ ref('stg_serves') }} as cut
    semi join {{ ref('int_event_logs') }} as logs
        on cut.source = logs.source and cut.surface = logs.surface
    where cut.is_cut and cut.served_at < (select run.as_of from {{ source('audit', 'run') }} as run)
)

select
    serves.item_id,
    serves.surface,
    serves.request_id,
    serves.served_at,
    serves.agent,
    serves.user_id,
    serves.session_id,
    coalesce(serves.is_cut, false) as is_cut,
    {{ as_owner('serves.user_id', 'aliases.owner_id') }} as user_owner_id,
    aliases.owner_id is not null as has_alias
from serves
left join {{ source('audit', 'owner_aliases') }} as aliases on serves.user_id = aliases.user_id

with surfaces as (
    select unnest(['brief', 'search']) as surface
),

events as (
    select
        surface,
        cast(sum(requests) as bigint) as requests,
        min(observed_since) as observed_since,
        max(last_event_at) as last_event_at,
        bool_and(is_complete) as is_complete
    from {{ ref('int_event_logs') }}
    group by surface
),

counters as (
    select
        subject as surface,
        bool_and(is_complete) as is_complete
    from {{ source('audit', 'observations') }}
    where evidence = 'counter'
    group by subject
),

-- A counter that is zero everywhere is not being written. It is no proof of no serves.
counted as (
    select count(*) > 0 as is_counter_alive
    from {{ ref('int_live_items') }}
    where access_count > 0
)

select
    surfaces.surface,
    events.requests,
    events.observed_since,
    events.last_event_at,
    events.is_complete as is_log_complete,
    counters.is_complete as is_counter_complete,
    events.surface is not null as has_events,
    counters.surface is not null and counted.is_counter_alive as has_counter,
    counters.surface is not null and not counted.is_counter_alive as has_dead_counter,
    has_events or has_counter as is_observed
from surfaces
left join events on surfaces.surface = events.surface
left join counters on surfaces.surface = counters.surface
cross join counted

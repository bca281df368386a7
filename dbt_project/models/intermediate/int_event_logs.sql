with requested as (
    select
        requests.source,
        requests.surface,
        count(*) filter (where requests.is_lookup is not true) as requests,
        min(requests.requested_at) as first_event_at,
        max(requests.requested_at) as last_event_at
    from {{ ref('stg_requests') }} as requests
    inner join {{ source('audit', 'run') }} as run on requests.requested_at < run.as_of
    {{ without_canary('requests') }}
    group by all
),

-- Sessions show that a source was recording, so that no request on a surface is a measured zero.
watched as (
    select
        sessions.source,
        unnest(['brief', 'search']) as surface,
        min(sessions.seen_at) as first_seen_at
    from {{ ref('stg_sessions') }} as sessions
    inner join {{ source('audit', 'run') }} as run on sessions.seen_at < run.as_of
    group by sessions.source
),

logs as (
    select
        requested.first_event_at,
        requested.last_event_at,
        watched.first_seen_at,
        coalesce(requested.source, watched.source) as source,
        coalesce(requested.surface, watched.surface) as surface,
        coalesce(requested.requests, 0) as requests
    from requested
    full join watched on requested.source = watched.source and requested.surface = watched.surface
),

losses as (
    select
        source,
        table_name = 'searches' as is_of_search
    from {{ ref('stg_rejects') }}
    where not is_row_kept and table_name in ('serves', 'requests', 'searches')
    union
    select
        source,
        true as is_of_search
    from {{ ref('int_search_gaps') }}
)

select
    logs.source,
    logs.surface,
    logs.requests,
    logs.first_event_at,
    logs.last_event_at,
    least(observations.since, logs.first_event_at, logs.first_seen_at) as observed_since,
    observations.is_complete and not exists (
        select 1 from losses
        where losses.source = logs.source and (logs.surface = 'search' or not losses.is_of_search)
    ) as is_complete
from logs
inner join {{ source('audit', 'observations') }} as observations
    on
        logs.source = observations.source
        and logs.surface = observations.subject
        and observations.evidence = 'events'
-- A shadow log repeats the main log's requests, so it counts only where that one is absent.
qualify observations.is_copy = min(observations.is_copy) over (partition by logs.surface)

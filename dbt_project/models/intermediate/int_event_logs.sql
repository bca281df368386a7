with logs as (
    select
        requests.source,
        requests.surface,
        count(*) as requests,
        min(requests.requested_at) as first_event_at,
        max(requests.requested_at) as last_event_at
    from {{ ref('stg_requests') }} as requests
    inner join {{ source('audit', 'run') }} as run on requests.requested_at < run.as_of
    group by all
),

lossy_sources as (
    select distinct source
    from {{ source('archive', 'rejects') }}
    where not is_row_kept and table_name in ('serves', 'requests')
)

select
    logs.*,
    least(observations.since, logs.first_event_at) as observed_since,
    observations.is_complete and lossy_sources.source is null as is_complete
from logs
inner join {{ source('audit', 'observations') }} as observations
    on
        logs.source = observations.source
        and logs.surface = observations.subject
        and observations.evidence = 'events'
left join lossy_sources on logs.source = lossy_sources.source
-- A shadow log repeats the main log's requests, so it counts only where that one is absent.
qualify observations.is_copy = min(observations.is_copy) over (partition by logs.surface)

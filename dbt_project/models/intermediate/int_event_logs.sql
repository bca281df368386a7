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
    logs.*,
    least(observations.since, logs.first_event_at) as observed_since,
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

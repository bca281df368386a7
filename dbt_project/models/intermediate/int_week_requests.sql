with requests as (
    select
        requests.*,
        named.request_id is not null as is_named,
        -- Search logs often have no agent at all, and then a missing one does not mark a probe.
        requests.surface = 'brief'
        or count(requests.agent) over (partition by requests.surface) > 0 as logs_agents
    from {{ ref('stg_requests') }} as requests
    inner join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as run
        on requests.requested_at >= run.week_start and requests.requested_at < run.window_end
    left join {{ ref('int_named_probes') }} as named
        on
            requests.source = named.source
            and requests.surface = named.surface
            and requests.request_id = named.request_id
    {{ without_canary('requests') }}
)

select
    source,
    surface,
    request_id,
    requested_at,
    agent,
    scope,
    id_origin,
    is_lookup,
    {{ is_probe('is_named', 'agent', 'logs_agents') }} as is_probe
from requests

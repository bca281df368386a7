with requests as (
    select
        requests.*,
        run.probes_without_agent,
        -- Search logs often have no agent at all, and then its absence marks nothing.
        requests.surface = 'brief'
        or count(requests.agent) over (partition by requests.surface) > 0 as logs_agents
    from {{ ref('stg_requests') }} as requests
    inner join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as run
        on requests.requested_at >= run.week_start and requests.requested_at < run.window_end
),

probes as (
    select * from {{ source('audit', 'probes') }}
),

echoes as (
    select request_id from {{ ref('int_canary_echoes') }}
)

select
    source,
    surface,
    request_id,
    requested_at,
    agent,
    scope,
    id_origin,
    coalesce(
        is_marked_probe
        or (probes_without_agent and logs_agents and agent is null)
        or request_id in (select probes.request_id from probes)
        or agent in (select probes.agent from probes)
        or (surface = 'search' and request_id in (select echoes.request_id from echoes)),
        false
    ) as is_probe
from requests

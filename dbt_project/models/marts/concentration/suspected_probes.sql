with requests as (
    select
        *,
        avg(cast(agent is not null as integer)) over (partition by surface) as share_with_agent
    from {{ ref('int_week_requests') }}
),

suspects as (
    select
        surface,
        request_id,
        requested_at,
        agent,
        case
            when agent is null and share_with_agent >= 0.5 then 'no agent, where most have one'
            when regexp_matches(agent, 'probe|health.?check|canary|smoke', 'i')
                then 'the agent''s name'
        end as sign
    from requests
    where not is_probe
)

select * from suspects
where sign is not null

with probes as (
    select * from {{ source('audit', 'probes') }}
),

states as (
    select
        shadow.arm_served,
        -- Sets, not lists: a change of order alone is no churn.
        len(list_distinct(shadow.treated_ids))
        - len(list_intersect(shadow.treated_ids, shadow.control_ids)) as entering,
        len(list_distinct(shadow.control_ids))
        - len(list_intersect(shadow.treated_ids, shadow.control_ids)) as leaving
    from {{ ref('stg_shadow') }} as shadow
    inner join {{ source('audit', 'run') }} as run
        on shadow.requested_at >= run.week_start and shadow.requested_at < run.window_end
    anti join probes on shadow.request_id = probes.request_id or shadow.agent = probes.agent
    where not (run.probes_without_agent and shadow.agent is null)
)

select
    count(*) as states,
    count(*) filter (where entering + leaving > 0) as moved,
    cast(sum(entering) as bigint) as churn,
    count(*) filter (where arm_served = 'treated') as treated_served
from states
having count(*) > 0

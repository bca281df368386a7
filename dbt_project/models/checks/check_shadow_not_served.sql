with shadowed as (
    select
        shadow.request_id,
        shadow.requested_at,
        shadow.agent,
        shadow.arm_served,
        list_sort(shadow.control_ids) as control_ids,
        list_sort(shadow.treated_ids) as treated_ids
    from {{ ref('stg_shadow') }} as shadow
    inner join {{ source('audit', 'run') }} as run
        on shadow.requested_at >= run.week_start and shadow.requested_at < run.window_end
    where coalesce(shadow.mode, 'shadow') = 'shadow'
),

logged as (
    select
        requests.agent,
        requests.requested_at,
        requests.request_id,
        list_sort(list(serves.item_id)) as item_ids
    from {{ ref('int_week_requests') }} as requests
    inner join {{ ref('int_week_serves') }} as serves
        on requests.surface = serves.surface and requests.request_id = serves.request_id
    where requests.surface = 'brief' and exists (select 1 from shadowed)
    group by all
),

-- Do not rely on the shadow log alone: the brief log shows what was chosen.
compared as (
    select
        shadowed.request_id,
        shadowed.requested_at,
        shadowed.agent,
        shadowed.arm_served,
        coalesce(
            bool_or(logged.item_ids = shadowed.treated_ids)
            and not bool_or(logged.item_ids = shadowed.control_ids),
            false
        ) as is_treated_in_log
    from shadowed
    left join logged
        on
            shadowed.agent is not distinct from logged.agent
            and logged.requested_at between shadowed.requested_at - interval 2 second
            and shadowed.requested_at + interval 2 second
    group by all
)

select
    *,
    cast(arm_served = 'treated' or is_treated_in_log as bigint) as treated_briefs
from compared

-- A row that was edited in place gives way to what a later load read for the same time.
with standing as (
    select outcomes.*
    from {{ ref('stg_outcomes') }} as outcomes
    inner join {{ ref('int_outcome_names') }} as names
        on outcomes.name = names.name and names.is_chosen
    qualify outcomes.last_load_id = max(outcomes.last_load_id) over (
        partition by
            case when outcomes.has_id then outcomes.session_id end,
            outcomes.request_id,
            outcomes.outcome_at
    )
),

valued as (
    select
        * exclude (arm),
        coalesce(arm, max(arm) over (partition by session_id, request_id)) as arm,
        bool_or(denominator is not null) over () as is_ratio
    from standing
    where value is not null
)

select
    session_id,
    request_id,
    outcome_at,
    name,
    value,
    denominator,
    arm,
    has_id,
    count(*) over (partition by session_id, request_id, arm) - 1 as replaced_rows
from valued
-- A ratio that lacks its denominator is not known yet.
where denominator is not null or not is_ratio
-- A unit that is in two arms keeps a row in each, so that a check can find it.
qualify row_number() over (
    partition by session_id, request_id, arm order by outcome_at desc, log_order desc
) = 1

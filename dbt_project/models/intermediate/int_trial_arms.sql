with outcomes as (
    select * from {{ ref('int_outcomes') }}
    where arm is not null and {{ is_in_experiment('outcome_at') }}
),

-- Of two arms, one name is enough to tell which is which.
names as (
    select
        arm,
        case
            when arm in ('treatment', 'control') then arm
            when count(*) over () <> 2 then null
            when bool_or(arm = 'control') over () then 'treatment'
            when bool_or(arm = 'treatment') over () then 'control'
        end as role
    from outcomes
    group by arm
),

sessions as (
    select
        requests.request_id,
        min(requests.session_id) as session_id
    from {{ ref('stg_requests') }} as requests
    semi join outcomes on requests.request_id = outcomes.request_id
    group by requests.request_id
    having count(distinct requests.session_id) = 1
),

placed as (
    select
        {{ unit_id('coalesce(outcomes.session_id, sessions.session_id)', 'outcomes.request_id') }}
            as unit_id,
        outcomes.arm,
        outcomes.value,
        outcomes.denominator
    from outcomes
    left join sessions on outcomes.request_id = sessions.request_id
),

units as (
    select
        unit_id,
        arm,
        sum(value) as total,
        sum(coalesce(denominator, 1)) as weight,
        count(*) = 1 and count(denominator) = 0 and total in (0, 1) as is_yes_or_no,
        count(*) over (partition by unit_id) > 1 as is_in_both_arms
    from placed
    group by unit_id, arm
),

centred as (
    select
        *,
        fsum(total) over in_arm / nullif(fsum(weight) over in_arm, 0) as mean,
        total - mean * weight as deviation
    from units
    window in_arm as (partition by arm)
)

select
    centred.arm,
    names.role,
    count(*) as units,
    sum(centred.total) as total,
    sum(centred.weight) as denominator,
    round(min(centred.mean), 12) as mean,
    -- The delta method, over units. With no denominators it is the usual variance of a mean.
    case
        when
            bool_or(abs(centred.deviation) > 1e-13 * abs(centred.total))
            and isfinite(sum(pow(centred.deviation, 2)))
            then
                sum(pow(centred.deviation, 2)) / pow(sum(centred.weight), 2)
                * count(*) / nullif(count(*) - 1, 0)
    end as mean_variance,
    bool_and(centred.is_yes_or_no) as is_yes_or_no,
    count(*) filter (where centred.is_in_both_arms) as in_both_arms,
    min(centred.unit_id) filter (where centred.is_in_both_arms) as example_unit_id
from centred
inner join names on centred.arm = names.arm
group by centred.arm, names.role

with outcomes as (
    select * from {{ ref('int_outcomes') }}
),

-- A request that selected nothing is in no holdout, and its outcome is still its task's.
requests as (
    select
        request_id,
        session_id,
        0 as preference
    from {{ ref('stg_holdouts') }}
    union all
    select
        request_id,
        session_id,
        1 as preference
    from {{ ref('stg_requests') }}
    where session_id is not null
),

request_units as (
    select
        requests.request_id,
        arg_min(
            {{ unit_id('requests.session_id', 'requests.request_id') }},
            (requests.preference, requests.session_id)
        ) as unit_id,
        count(distinct requests.session_id) > 1 as is_reused
    from requests
    semi join outcomes on requests.request_id = outcomes.request_id
    group by requests.request_id
),

placed as (
    select
        coalesce(
            case when not request_units.is_reused then request_units.unit_id end,
            {{ unit_id('outcomes.session_id', 'null') }}
        ) as unit_id,
        outcomes.value,
        outcomes.denominator
    from outcomes
    left join request_units on outcomes.request_id = request_units.request_id
),

-- A task counts once, however many of its requests have an outcome.
units as (
    select
        placed.unit_id,
        case when count(placed.denominator) = 0 then avg(placed.value) else sum(placed.value) end
            as value,
        coalesce(sum(placed.denominator), 1) as weight,
        bool_and(placed.value in (0, 1) and placed.denominator is null) as is_yes_or_no
    from placed
    semi join {{ ref('int_holdout_draws') }} as draws on placed.unit_id = draws.unit_id
    group by placed.unit_id
),

centred as (
    select
        *,
        value - weight * fsum(value) over () / nullif(fsum(weight) over (), 0) as deviation
    from units
)

select
    unit_id,
    -- Rounding error must not pass for a difference between outcomes that are all the same.
    case when abs(deviation) > 1e-13 * abs(value) then deviation else 0 end as deviation,
    weight,
    is_yes_or_no
from centred

with selections as (
    select
        {{ unit_id('holdouts.session_id', 'holdouts.request_id') }} as unit_id,
        coalesce(hashed.item_id, holdouts.item_id) as item_id,
        holdouts.holdout_rate as rate,
        holdouts.design,
        min(holdouts.requested_at) as drawn_at,
        arg_min(holdouts.is_withheld, holdouts.requested_at) as is_withheld,
        bool_or(holdouts.is_withheld) <> bool_and(holdouts.is_withheld) as is_in_both_arms
    from {{ ref('stg_holdouts') }} as holdouts
    left join {{ ref('int_hashed_ids') }} as hashed on holdouts.item_id = hashed.hashed_id
    group by all
),

-- Only a task's first selection of an item counts: a later one may be a result of the first. A
-- change of rate may move an item within a task, and that is no fault.
firsts as (
    select * from selections
    qualify
        row_number() over (partition by unit_id, item_id order by drawn_at, rate, design) = 1
        and {{ is_in_experiment('min(drawn_at) over (partition by unit_id)') }}
),

-- A plain log has one rate for a request, so an exempt item shows only by never being withheld.
exempt as (
    select item_id from firsts
    where design is null and rate < 1
    group by item_id
    having
        not bool_or(is_withheld) and sum(ln(1 - rate)) < ln(0.001)
        and (select bool_or(others.is_withheld) from firsts as others)
),

rated as (
    select
        firsts.* exclude (rate),
        case
            when firsts.design is null and exempt.item_id is not null then 0 else firsts.rate
        end as rate
    from firsts
    left join exempt on firsts.item_id = exempt.item_id
),

plain_tasks as (
    select
        bool_and(is_withheld) as is_all_withheld,
        bool_or(is_withheld) and not is_all_withheld as is_mixed,
        1 - product(rate) - product(1 - rate) as mixed_chance
    from rated
    where design is null and rate > 0 and rate < 1
    group by unit_id
    having count(*) > 1
),

-- Withholding item by item leaves many tasks with only some of their items.
plain_log as (
    select
        case
            when bool_or(is_all_withheld) and count_if(is_mixed) < sum(mixed_chance) / 10 then 'all'
            else 'item'
        end as design
    from plain_tasks
),

designed as (
    select
        rated.* replace (coalesce(rated.design, plain_log.design) as design),
        coalesce(rated.rate > 0 and rated.rate < 1, false) as is_random
    from rated
    cross join plain_log
),

whole_tasks as (
    select
        unit_id,
        rate,
        min(drawn_at) as first_at,
        arg_min(is_withheld, (drawn_at, item_id)) as is_first_withheld,
        bool_or(is_in_both_arms) or bool_or(is_withheld) <> bool_and(is_withheld) as is_mixed
    from designed
    where design = 'all' and is_random
    group by unit_id, rate
)

select
    unit_id,
    item_id,
    drawn_at,
    rate,
    is_random,
    is_withheld,
    is_in_both_arms
from designed
where design = 'item'
union all
select
    unit_id,
    null as item_id,
    first_at as drawn_at,
    rate,
    true as is_random,
    is_first_withheld as is_withheld,
    is_mixed as is_in_both_arms
from whole_tasks
qualify row_number() over (partition by unit_id order by first_at, rate) = 1

{# Each is summed over the tasks, and named for its factors. The YAML says what the letters are. #}
{% set products = [
    'n', 'k', 'z', 'v', 'z_z', 'c', 'c_c',
    'o', 'o_n', 'o_k', 'o_z', 'o_v', 'o_z_z',
    'n_y', 'n_w', 'k_w', 'z_y', 'z_w', 'zk_w',
    'z_z_y_y', 'z_z_y_w', 'z_z_w_w', 'v_y_y', 'v_y_w', 'v_w_w',
] %}

with kinds as (
    select
        item_id,
        arg_max(kind, snapshot_id) as kind
    from {{ ref('stg_item_changes') }}
    where snapshot_id <= (select run.snapshot_id from {{ source('audit', 'run') }} as run)
    group by item_id
),

-- `luck` is how much more of an item the task got than the rate leads one to expect.
draws as (
    select
        draws.*,
        kinds.kind,
        cast(not draws.is_withheld as integer) as kept,
        kept - (1 - draws.rate) as luck
    from {{ ref('int_holdout_draws') }} as draws
    left join kinds on draws.item_id = kinds.item_id
    where draws.is_random
),

members as (
    select
        *,
        case when item_id is null then 'all_memory' else 'average_item' end as scope,
        '' as subject
    from draws
    union all
    select
        *,
        'item' as scope,
        item_id as subject
    from draws
    where item_id is not null
    union all
    select
        *,
        'kind' as scope,
        kind as subject
    from draws
    where kind is not null
),

-- A task's draws share one outcome, so they are added up before anything is squared.
tasks as (
    select
        scope,
        subject,
        unit_id,
        min(drawn_at) as drawn_at,
        bool_or(is_in_both_arms) as is_in_both_arms,
        count(*) as n,
        sum(kept) as k,
        sum(luck) as z,
        sum(luck * kept) as zk,
        sum(rate * (1 - rate)) as v,
        -- The products of each two draws, which average 0 where those are independent.
        z * z - sum(luck * luck) as c,
        2 * (v * v - sum(pow(rate * (1 - rate), 2))) as c_variance
    from members
    group by scope, subject, unit_id
),

joined as (
    select
        tasks.*,
        outcomes.deviation as y,
        outcomes.weight as w,
        cast(outcomes.unit_id is not null as integer) as o
    from tasks
    left join {{ ref('int_holdout_outcomes') }} as outcomes on tasks.unit_id = outcomes.unit_id
)

select
    scope,
    subject,
    cast(date_trunc('week', drawn_at) as timestamp) as week,
    min(drawn_at) as first_at,
    max(drawn_at) as last_at,
    count(*) filter (where is_in_both_arms) as in_both_arms,
    min(unit_id) filter (where is_in_both_arms) as example_unit_id,
    min(y) as least_y,
    max(y) as most_y,
    {% for product in products %}
        cast(coalesce(sum({{ product | replace('_', ' * ') }}), 0) as double) as {{ product }},
    {% endfor %}
    sum(c_variance) as c_variance
from joined
group by all

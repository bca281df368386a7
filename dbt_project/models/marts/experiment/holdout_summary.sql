with items as (
    select
        count(*) as items,
        {% for verdict in ['helps', 'hurts', 'unknown'] %}
            count(*) filter (where verdict = '{{ verdict }}') as {{ verdict }},
        {% endfor %}
    from {{ ref('item_effects') }}
),

tasks as (
    select
        count(*) as tasks,
        count(outcomes.unit_id) as tasks_with_outcome
    from (select distinct unit_id from {{ ref('int_holdout_draws') }} where is_random) as drawn
    left join {{ ref('int_holdout_outcomes') }} as outcomes on drawn.unit_id = outcomes.unit_id
)

select
    (select min(name) from {{ ref('int_outcomes') }}) as outcome,
    (select better from {{ source('audit', 'outcome') }}) as better,
    tasks.*,
    items.*
from tasks
cross join items
where exists (from {{ ref('stg_holdouts') }})

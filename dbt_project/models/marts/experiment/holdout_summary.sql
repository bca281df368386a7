with items as (
    select
        {% for verdict in ['helps', 'hurts', 'unknown'] %}
            count(*) filter (where verdict = '{{ verdict }}') as {{ verdict }},
        {% endfor %}
        count(*) as items
    from {{ ref('item_effects') }}
),

drawn as (
    select distinct unit_id from {{ ref('int_holdout_draws') }}
    where is_random
),

tasks as (
    select
        count(*) as tasks,
        count(outcomes.unit_id) as tasks_with_outcome
    from drawn
    left join {{ ref('int_holdout_outcomes') }} as outcomes on drawn.unit_id = outcomes.unit_id
)

select
    (select min(name) from {{ ref('int_outcomes') }}) as outcome,
    (select better from {{ source('audit', 'outcome') }}) as better,
    tasks.*,
    items.*,
    coalesce((
        select if(verdict = 'helps', 'Yes', 'No') || '. With memory, tasks had ' || in_words || '.'
        from {{ ref('int_effects') }}
        where scope = 'all_memory' and verdict <> 'unknown'
    ), 'For memory as a whole, that is not known.') as answer
from tasks
cross join items
where exists (from {{ ref('stg_holdouts') }})

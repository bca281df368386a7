with effects as (
    select * from {{ ref('int_effects') }}
    where scope = 'item'
),

undrawn as (
    select
        draws.item_id,
        count(outcomes.unit_id) filter (where not draws.is_withheld) as kept,
        count(outcomes.unit_id) filter (where draws.is_withheld) as withheld,
        'unknown' as verdict,
        case
            when max(draws.rate) = 0 then 'It is exempt, or was never withheld.'
            else 'It has no holdout_rate between 0 and 1.'
        end as reason
    from {{ ref('int_holdout_draws') }} as draws
    left join {{ ref('int_holdout_outcomes') }} as outcomes on draws.unit_id = outcomes.unit_id
    anti join effects on draws.item_id = effects.subject
    where draws.item_id is not null
    group by draws.item_id
)

select
    subject as item_id,
    * exclude (scope, subject, tasks)
from effects
union all by name
select * from undrawn

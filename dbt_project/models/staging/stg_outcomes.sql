select
    -- A trial's row that has no id is a unit of its own.
    case
        when outcomes.request_id is null
            then coalesce(outcomes.session_id, 'row ' || outcomes.number)
        else outcomes.session_id
    end as session_id,
    outcomes.request_id,
    outcomes.outcome_at,
    lower(coalesce(outcomes.name, outcomes.value_column, 'outcome')) as name,
    outcomes.value,
    outcomes.denominator,
    outcomes.arm,
    outcomes.name is not null as is_named,
    coalesce(outcomes.session_id, outcomes.request_id) is not null as has_id,
    outcomes.last_load_id,
    outcomes.number as log_order
from {{ source('archive', 'outcomes') }} as outcomes
inner join {{ source('audit', 'run') }} as run on outcomes.outcome_at < run.as_of

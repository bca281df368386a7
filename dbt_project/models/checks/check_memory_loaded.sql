-- A script may run a session without memory on purpose, so a few among many are no fault.
with summary as (
    select
        *,
        case when 3 * week_missed >= week_sessions then week_missed else 0 end as many_missed,
        missed_in_a_row >= many_missed as has_stopped
    from {{ ref('loading_summary') }}
    where
        has_index and (
            sessions_with_memory > 0
            or missed_in_a_row >= {{ setting('checks.memory_loaded.threshold') }}
        )
)

select
    has_stopped,
    week_sessions,
    sessions_with_memory,
    greatest(missed_in_a_row, many_missed) as missed_sessions,
    cast(case when has_stopped then missed_since else week_missed_since end as date) as first_day
from summary

-- A scheduled canary runs just after the week closes, and as-of has whole seconds.
with runs as (
    select
        calls.run_id,
        min(calls.searched_at) as started_at
    from {{ ref('int_canary_calls') }} as calls
    cross join {{ source('audit', 'run') }} as run
    group by calls.run_id, run.week_start, run.as_of
    having
        started_at >= run.week_start
        and started_at < least(run.as_of + interval 1 second, run.week_start + interval 14 day)
)

select
    searched_at,
    target_id,
    latency_s,
    error,
    len(hit_ids) as results,
    case mode_requested
        when 'semantic' then 'paraphrase'
        when 'lexical' then 'control'
        else 'decoy'
    end as query,
    case
        when mode_used = mode_requested then 'found'
        when mode_used is not null or mode_requested = 'lexical' then 'missed'
        when mode_requested = 'semantic' then 'not judged'
    end as outcome
from {{ ref('int_canary_calls') }}
where run_id = (select arg_max(runs.run_id, runs.started_at) from runs)

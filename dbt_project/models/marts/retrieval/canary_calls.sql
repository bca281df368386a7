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
where is_reported and mode_requested <> 'recall'

select
    days.day,
    days.is_partial,
    count(*) as calls,
    count(*) filter (where calls.is_judged) as judged_calls,
    case when judged_calls > 0 then count(*) filter (where calls.is_fallback) end as fallback_calls,
    {{ ratio('fallback_calls', 'judged_calls') }} as fallback_share,
    count(calls.error) as errors,
    count(*) filter (where calls.is_censored) as censored_calls,
    quantile_disc(calls.latency_s, 0.5) as latency_p50_s,
    quantile_disc(calls.latency_s, 0.95) as latency_p95_s,
    max(calls.timeout_s) as timeout_s
from {{ ref('int_search_calls') }} as calls
inner join {{ ref('int_days') }} as days on cast(calls.searched_at as date) = days.day
group by days.day, days.is_partial

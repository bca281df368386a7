-- A percentile that was cut off has no headroom, even where the cut came before today's timeout.
select
    timeout_s,
    semantic_p95_s,
    censored_calls,
    is_p95_censored,
    case when is_p95_censored then 0 else timeout_headroom_s / timeout_s end as headroom_share
from {{ ref('retrieval_summary') }}

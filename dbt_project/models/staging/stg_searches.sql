select
    source,
    request_id,
    searched_at,
    latency_ms,
    mode_requested,
    mode_used,
    result_count,
    caller,
    error
from {{ source('archive', 'searches') }}

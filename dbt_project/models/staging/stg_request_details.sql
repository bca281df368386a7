select
    source,
    surface,
    request_id,
    requested_at,
    agent,
    user_id,
    session_id,
    slots,
    load_id,
    purpose = 'lookup' as is_lookup
from {{ source('archive', 'requests') }}

select
    source,
    surface,
    request_id,
    requested_at,
    agent,
    user_id,
    session_id,
    slots,
    load_id
from {{ source('archive', 'requests') }}

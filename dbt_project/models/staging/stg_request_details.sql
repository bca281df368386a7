select
    source,
    surface,
    request_id,
    requested_at,
    user_id,
    session_id
from {{ source('archive', 'requests') }}

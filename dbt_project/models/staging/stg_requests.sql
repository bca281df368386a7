select
    source,
    surface,
    request_id,
    requested_at,
    agent,
    user_id,
    session_id,
    scope,
    slots,
    load_id,
    id_origin,
    coalesce(is_probe, false) as is_marked_probe,
    purpose = 'lookup' as is_lookup
from {{ source('archive', 'requests') }}

select
    source,
    surface,
    request_id,
    requested_at,
    agent,
    scope,
    id_origin,
    coalesce(is_probe, false) as is_marked_probe
from {{ source('archive', 'requests') }}

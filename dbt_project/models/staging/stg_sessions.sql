select
    source,
    session_id,
    seen_at,
    event
from {{ source('archive', 'sessions') }}

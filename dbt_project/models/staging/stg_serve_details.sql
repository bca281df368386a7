select
    source,
    surface,
    request_id,
    item_id,
    served_at,
    agent,
    user_id,
    session_id,
    rank,
    score,
    channel
from {{ source('archive', 'serves') }}
where item_id is not null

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
    channel,
    is_cut,
    purpose,
    is_user_from_filter,
    owner_id,
    writer_id
from {{ source('archive', 'serves') }}
where item_id is not null

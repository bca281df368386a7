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
    purpose,
    is_user_from_filter,
    owner_id,
    writer_id,
    load_id,
    log_order,
    is_cut
from {{ source('archive', 'serves') }}
-- A row with no item is no slot. The checks on new loads report it.
where item_id is not null

select
    source,
    surface,
    request_id,
    item_id,
    served_at,
    agent,
    load_id,
    log_order,
    is_cut
from {{ source('archive', 'serves') }}
-- A row with no item is no slot. The checks on new loads report it.
where item_id is not null

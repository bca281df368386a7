select
    source,
    surface,
    request_id,
    item_id,
    served_at,
    agent,
    load_id,
    log_order
from {{ source('archive', 'serves') }}

select
    request_id,
    item_id,
    delivered_at,
    agent
from {{ source('archive', 'deliveries') }}

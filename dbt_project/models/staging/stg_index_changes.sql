select
    load_id as snapshot_id,
    change,
    index_name,
    item_id,
    chunks,
    content_hash,
    has_vector,
    position
from {{ source('archive', 'index_entries') }}

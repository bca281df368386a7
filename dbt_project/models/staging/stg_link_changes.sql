select
    load_id as snapshot_id,
    change,
    source,
    from_item_id,
    target,
    kind,
    to_item_id
from {{ source('archive', 'links') }}

select
    load_id as snapshot_id,
    change,
    source,
    item_id,
    kind,
    size,
    name,
    coalesce(title, name) as title,
    attributes
from {{ source('archive', 'items') }}

select
    load_id as snapshot_id,
    change,
    source,
    item_id,
    kind,
    size,
    name,
    {{ unless_hashed('coalesce(title, name)') }} as title,
    attributes
from {{ source('archive', 'items') }}

select
    source,
    load_id,
    table_name,
    file,
    location,
    reason,
    is_row_kept
from {{ source('archive', 'rejects') }}

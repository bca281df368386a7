select
    source,
    file,
    reason
from {{ source('audit', 'left_out') }}

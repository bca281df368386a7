select
    item_id,
    position as line,
    is_live
from {{ ref('index_items') }}
where is_indexed and index_name = 'listing'

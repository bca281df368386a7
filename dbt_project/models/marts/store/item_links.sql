select distinct
    from_item_id,
    to_item_id
from {{ ref('int_links') }}
where from_item_id <> to_item_id

select
    from_item_id as item_id,
    target,
    nearest_item_id,
    deleted_item_id,
    is_unwritten as is_sound
from {{ ref('dangling_links') }}
union all
select
    from_item_id as item_id,
    target,
    null as nearest_item_id,
    null as deleted_item_id,
    true as is_sound
from {{ ref('int_links') }}
where from_item_id <> to_item_id

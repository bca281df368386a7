-- The new id has no record, but its content has reached an agent.
select
    items.item_id,
    items.path,
    min(earlier.item_id) as earlier_item_id
from {{ ref('int_live_items') }} as items
inner join {{ ref('int_known_items') }} as earlier
    on items.content_hash = earlier.content_hash and earlier.gone_at is not null
anti join {{ ref('int_item_records') }} as records on items.item_id = records.item_id
group by all

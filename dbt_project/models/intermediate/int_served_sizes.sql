with served as (
    select item_id from {{ ref('int_week_items') }}
    where organic_slots > 0
)

select
    items.item_id,
    items.path,
    items.role,
    items.owner_id,
    case when coalesce(items.size, 1) > 0 then items.content_hash end as content_hash,
    items.content_hash is not null as has_content,
    items.tokens is not null as is_counted,
    {{ item_tokens('items') }} as tokens,
    coalesce(items.characters_beyond_cap, 0) / 4 as unloaded_tokens
from ({{ last_known_items(ref('stg_item_details')) }}) as items
semi join served on items.item_id = served.item_id

-- Numbered apart, since a window with no partition holds its rows in memory.
with served as materialized (
    select
        item_id,
        row_number() over (order by item_id) as item_number
    from (select distinct item_id from {{ ref('int_week_serves') }})
),

known as not materialized (
    {{ last_known_items(ref('stg_item_details')) }}
),

-- An item that was deleted after it was served still took its tokens.
stored as (
    select
        served.item_id,
        served.item_number,
        known.item_id is not null as is_stored,
        known.tokens,
        known.size,
        known.owner_id,
        if(known.size = 0, null, known.content_hash) as content_hash
    from served
    left join known on served.item_id = known.item_id
)

select
    stored.item_id,
    stored.item_number,
    -- A search returns one chunk of such an item, and two of them are not the same text.
    greatest(entries.chunks, 1) as chunks,
    {{ item_tokens('stored') }} as tokens,
    stored.tokens is null and stored.size is not null as is_sized,
    stored.content_hash is not null or coalesce(stored.size = 0, false) as has_content,
    min(stored.item_number) over (
        partition by
            stored.content_hash,
            stored.owner_id,
            if(stored.content_hash is null, stored.item_number, 0)
    ) as content_number,
    least(stale.replaced_at, stale.expires_at) as stale_at,
    coalesce(stale.is_dated, stored.is_stored) as is_dated
from stored
left join {{ ref('int_index_entries') }} as entries
    on stored.item_id = entries.item_id and entries.index_name = 'retrieval'
left join {{ ref('int_stale_items') }} as stale on stored.item_id = stale.item_id

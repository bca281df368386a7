with seen as (
    select distinct true as has_hashed_ids
    from {{ source('audit', 'observations') }}
    where source in {{ kinds_with('hashes_ids') }}
)

-- A served document that has no id is known by the hash of its content.
select
    'sha256:' || items.content_hash as hashed_id,
    min(items.item_id) as item_id
from {{ ref('int_live_items') }} as items
inner join seen on seen.has_hashed_ids
group by all

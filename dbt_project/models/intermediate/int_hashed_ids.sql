with seen as (
    select distinct source from {{ source('audit', 'observations') }}
)

-- A span's document that has no id is known by the hash of its content.
select
    'sha256:' || items.content_hash as hashed_id,
    min(items.item_id) as item_id
from {{ ref('int_live_items') }} as items
inner join seen on seen.source = 'otlp'
group by all

-- A span's document that has no id is known by the hash of its content.
select
    'sha256:' || content_hash as hashed_id,
    min(item_id) as item_id
from {{ ref('int_live_items') }}
inner join (
    select distinct source from {{ source('audit', 'observations') }}
) as seen on seen.source = 'otlp'
group by all

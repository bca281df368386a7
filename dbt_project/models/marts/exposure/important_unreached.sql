{{ config(materialized='view') }}

select
    items.item_id,
    items.path,
    items.title,
    items.kind,
    statuses.owner,
    items.importance,
    items.pain,
    cast(floor(items.days_stored) as bigint) as days_stored,
    statuses.explanation as reason
from {{ ref('important_no_record') }} as items
inner join {{ ref('item_status') }} as statuses on items.item_id = statuses.item_id

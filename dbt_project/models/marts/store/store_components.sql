select
    component,
    count(*) as records,
    cast(sum(links_out) as bigint) as links,
    cast(sum(cast(is_exposed as integer)) as bigint) as exposed,
    first(item_id order by links_in + links_out desc, item_id asc) as hub_item_id
from {{ ref('store_records') }}
where component is not null
group by component

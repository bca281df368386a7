-- A line of an index file that names no record is judged by index_links_resolve.
select
    item_id,
    index_name,
    position,
    problem
from {{ ref('index_items') }}
where is_live or index_name <> 'listing'

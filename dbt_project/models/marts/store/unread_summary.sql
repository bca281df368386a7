{{ config(materialized='view') }}

select
    count(*) filter (where not in_search) as unread_items,
    count(*) filter (where not in_search and in_brief) as only_listed_items
from {{ ref('item_exposure') }}
having count(in_search) > 0

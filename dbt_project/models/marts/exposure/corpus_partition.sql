with parts as (
    select
        case
            when in_brief and in_search then 2
            when in_brief then 1
            when in_search then 3
            else 4
        end as part_order,
        count(*) as items
    from {{ ref('item_exposure') }}
    where is_exposed is not null
    group by all
)

select
    part_order,
    items,
    list_extract(['Brief only', 'Both', 'Search only', 'No record'], part_order) as part,
    items / sum(items) over () as share
from parts

select
    items.item_id,
    items.path,
    items.title,
    items.age_days,
    items.last_brief_at,
    bool_or(paths.sub_pool = 'global') as in_global,
    bool_or(paths.sub_pool = 'local') as in_local,
    not items.in_brief as is_never_served
from {{ ref('item_exposure') }} as items
inner join {{ ref('int_pool_paths') }} as paths
    on items.path = paths.path and items.age_days <= paths.window_days
where items.is_above_floor
group by all

select
    costs.item_id,
    costs.path,
    stale.replaced_at,
    stale.expires_at,
    stale.is_superseded,
    stale.latest_id,
    cast(sum(costs.stale_slots) as bigint) as slots,
    cast(sum(costs.overdue_slots) as bigint) as overdue_slots
from {{ ref('week_item_costs') }} as costs
inner join {{ ref('int_stale_items') }} as stale on costs.item_id = stale.item_id
where costs.stale_slots > 0
group by all

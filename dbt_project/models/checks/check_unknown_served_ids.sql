select
    serves.item_id,
    count(*) as slots,
    min(serves.requested_at) as first_served_at,
    max(serves.requested_at) as last_served_at
from {{ ref('int_week_serves') }} as serves
inner join {{ ref('history_summary') }} as history
    on serves.requested_at between history.baseline_as_of and history.snapshot_as_of
anti join {{ ref('int_known_items') }} as known on serves.item_id = known.item_id
group by serves.item_id

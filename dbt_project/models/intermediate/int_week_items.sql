select
    surface,
    item_id,
    count(*) as slots,
    count(distinct request_id) as requests,
    count(*) filter (where not is_probe) as organic_slots,
    count(distinct request_id) filter (where not is_probe) as organic_requests
from {{ ref('int_week_serves') }}
group by all

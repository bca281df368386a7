-- A request belongs to the week of its first row, so one that straddles midnight stays whole.
select
    serves.surface,
    serves.request_id,
    serves.item_id,
    requests.requested_at,
    requests.is_probe
from {{ ref('int_serves') }} as serves
inner join {{ ref('int_week_requests') }} as requests
    on
        serves.source = requests.source
        and serves.surface = requests.surface
        and serves.request_id = requests.request_id
where serves.served_at >= (select run.week_start from {{ source('audit', 'run') }} as run)

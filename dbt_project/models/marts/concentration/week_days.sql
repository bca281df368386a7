with requests as (
    select
        surface,
        cast(requested_at as date) as day,
        count(*) as requests
    from {{ ref('int_week_requests') }}
    where is_lookup is not true
    group by all
),

serves as (
    select
        surface,
        cast(requested_at as date) as day,
        count(*) as slots,
        count(distinct item_id) as distinct_items
    from {{ ref('int_week_serves') }}
    group by all
),

first_times as (
    select
        surface,
        cast(first_served_at as date) as day,
        count(*) as items
    from {{ ref('int_item_records') }}
    group by all
)

-- Days before the log began have no row: they are unknown, not empty.
select
    surfaces.surface,
    days.day,
    days.is_partial,
    coalesce(requests.requests, 0) as requests,
    coalesce(serves.slots, 0) as slots,
    coalesce(serves.distinct_items, 0) as distinct_items,
    coalesce(first_times.items, 0) as first_time_items
from {{ ref('int_days') }} as days
inner join {{ ref('int_surfaces') }} as surfaces on days.day_end > surfaces.observed_since
left join requests on surfaces.surface = requests.surface and days.day = requests.day
left join serves on surfaces.surface = serves.surface and days.day = serves.day
left join first_times on surfaces.surface = first_times.surface and days.day = first_times.day

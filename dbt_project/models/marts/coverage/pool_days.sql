with days as (
    select
        int_days.*,
        week_days.requests
    from {{ ref('int_days') }} as int_days
    inner join {{ ref('week_days') }} as week_days
        on int_days.day = week_days.day and week_days.surface = 'brief'
    where exists (select 1 from {{ ref('pool_summary') }})
),

sub_pools as (
    select unnest(['global', 'local']) as sub_pool
),

-- Eligibility is taken at the day's end, as the week's is at as-of.
members as (
    select
        days.day,
        paths.sub_pool,
        items.item_id,
        coalesce(items.first_brief_at >= days.day_end, true) as is_never_served
    from {{ ref('item_exposure') }} as items
    inner join {{ ref('int_pool_paths') }} as paths on items.path = paths.path
    inner join days
        on
            {{ days_between('items.dated_at', 'days.day_end') }} <= paths.window_days
            and coalesce(items.created_at < days.day_end, true)
    where items.is_above_floor
),

serves as (
    select
        item_id,
        cast(requested_at as date) as day,
        count(*) as slots
    from {{ ref('int_week_serves') }}
    where surface = 'brief'
    group by all
)

select
    days.day,
    sub_pools.sub_pool,
    days.is_partial,
    count(members.item_id) as eligible,
    count(serves.item_id) as served,
    count(*) filter (where members.is_never_served) as never_served,
    cast(coalesce(sum(serves.slots), 0) as bigint) as slots,
    {{ ratio('coalesce(sum(serves.slots), 0)', 'count(members.item_id)') }} as slots_per_candidate,
    days.requests * policy.coverage_slots as coverage_slots
from days
cross join sub_pools
cross join {{ source('audit', 'policy') }} as policy
left join members on days.day = members.day and sub_pools.sub_pool = members.sub_pool
left join serves on members.day = serves.day and members.item_id = serves.item_id
group by days.day, sub_pools.sub_pool, days.is_partial, days.requests, policy.coverage_slots

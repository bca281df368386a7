with searched as (
    select
        item_id,
        max(last_served_at) as last_served_at
    from {{ ref('int_serve_totals') }}
    where surface = 'search'
    group by item_id
),

listed as (
    select
        flags.item_id,
        flags.flag,
        items.owner_id,
        cast(coalesce(items.updated_at, items.created_at) as date) as written_on,
        cast(searched.last_served_at as date) as last_returned_on,
        searched.last_served_at >= run.week_start as is_returned,
        (select max(every.last_served_at) from searched as every) >= run.week_start as has_log
    from {{ ref('item_flags') }} as flags
    inner join {{ ref('int_live_item_details') }} as items on flags.item_id = items.item_id
    left join searched on flags.item_id = searched.item_id
    cross join {{ source('audit', 'run') }} as run
    where flags.action = 'reindex'
    -- One cause for each item: another model explains another width.
    qualify flags.flag = min(flags.flag) over (partition by flags.item_id)
)

select
    item_id,
    flag,
    owner_id,
    written_on,
    last_returned_on,
    count(*) over by_flag as items,
    count(distinct owner_id) over by_flag as owners,
    min(written_on) over by_flag as first_day,
    max(written_on) over by_flag as last_day,
    case when has_log then count(*) filter (where is_returned) over by_flag end as returned
from listed
window by_flag as (partition by flag)

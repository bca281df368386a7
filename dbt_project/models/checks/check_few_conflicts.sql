with conflicts as (
    select * from {{ ref('int_pairs') }}
    where verdict = 'conflict'
),

serves as (
    select distinct
        item_id,
        surface || request_id as request,
        requested_at
    from {{ ref('int_week_serves') }}
    where not is_probe
),

-- Before the newer one was written, the older one was right.
held as (
    select
        conflicts.older_id,
        conflicts.newer_id,
        older.request,
        newer.request is not null as has_both
    from conflicts
    inner join serves as older on conflicts.older_id = older.item_id
    left join
        serves as newer
        on conflicts.newer_id = newer.item_id and older.request = newer.request
    inner join {{ ref('int_live_item_details') }} as items on conflicts.newer_id = items.item_id
    where has_both or (conflicts.is_dated and older.requested_at > items.created_at)
)

select
    older_id as item_id,
    newer_id as newer_item_id,
    count(*) filter (where has_both) as with_both,
    count(*) filter (where not has_both) as with_older_only,
    (
        select count(distinct every.request) from held as every
        where every.has_both)
        as requests_with_both,
    (select count(distinct every.request) from held as every) as requests,
    (select count(distinct every.request) from held as every)
    / (select count(distinct serves.request) from serves) as request_share
from held
group by older_id, newer_id

{% set fewest_bytes, kept_share, share_in_use = 400, 0.2, 0.25 %}

with run as (
    select * from {{ source('audit', 'run') }}
),

live as not materialized (
    select * from {{ ref('int_live_item_details') }}
),

versions as (
    select versions.*
    from {{ ref('stg_item_details') }} as versions
    inner join run on versions.snapshot_id <= run.baseline_id
    where
        versions.item_id in (
            select later.item_id from {{ ref('stg_item_details') }} as later
            where later.snapshot_id > run.baseline_id
        )
    qualify row_number() over (partition by versions.item_id order by versions.snapshot_id desc) = 1
),

deleted as (
    select
        items.item_id,
        items.owner_id,
        items.content_hash,
        items.superseded_by_id,
        items.expires_at,
        items.deleted_at
    from ({{ last_known_items(ref('stg_item_details')) }}) as items
    cross join run
    anti join live on items.item_id = live.item_id
    where items.deleted_at >= run.week_start or (
        items.deleted_at is null and items.item_id in (select versions.item_id from versions)
    )
),

-- A store's tombstone may have no owner, where the snapshot before it had one.
by_owner as (
    select
        coalesce(deleted.owner_id, versions.owner_id) as owner_id,
        count(*) as items,
        coalesce(max(deleted.deleted_at), any_value(run.week_start)) as last_at
    from deleted
    left join versions on deleted.item_id = versions.item_id
    cross join run
    group by all
),

left_behind as (
    select
        live.item_id,
        live.owner_id,
        by_owner.items as deleted_items,
        count(*) over (partition by live.owner_id) as items
    from by_owner
    inner join live on by_owner.owner_id = live.owner_id
    where
        by_owner.items in (20, 25, 50, 100, 200, 250, 500, 1000, 10000)
        and coalesce(live.created_at < by_owner.last_at, true)
    -- A page of a listing is most of what a user has. A routine purge is not.
    qualify deleted_items >= 100 or deleted_items >= items
),

-- A file's chunks may well have one length. Short texts of their own do not.
longest as (
    select
        item_id,
        owner_id,
        size,
        count(*) over (partition by size) as items
    from live
    where path is null and content_hash is not null
    qualify
        size = max(size) over () and size between 50 and 500 and size % 10 = 0
        and items >= greatest(10, count(*) over () / 5)
        and count(distinct size) over () >= 20
),

last_week as (
    select
        serves.item_id,
        count(*) as slots,
        sum(count(*)) over () as all_slots
    from {{ ref('int_serves') }} as serves
    inner join run
        on serves.served_at >= run.week_start - interval 7 day and serves.served_at < run.week_start
    where exists (select 1 from deleted)
    group by serves.item_id
),

-- What expired, was replaced, or lives on as a copy, is no loss.
in_use as (
    select
        deleted.item_id,
        deleted.owner_id,
        count(*) over () as items,
        sum(last_week.slots) over () / last_week.all_slots as slot_share
    from deleted
    inner join last_week on deleted.item_id = last_week.item_id
    anti join live on deleted.content_hash = live.content_hash
    where
        deleted.superseded_by_id is null
        and deleted.expires_at is null
        and last_week.all_slots >= 50
        and not exists (
            select 1 from live as newer
            where
                newer.supersedes_ids is not null
                and list_contains(newer.supersedes_ids, deleted.item_id)
        )
)

select
    live.item_id,
    live.owner_id,
    'overwritten' as loss,
    count(*) over () as items,
    format('It went from {:,} bytes to {:,}.', versions.size, live.size) as says,
    format(
        '{:,} of the items kept their id and lost most of their text: {:,} bytes became {:,}.',
        count(*) over (),
        cast(sum(versions.size) over () as bigint),
        cast(sum(live.size) over () as bigint)
    ) as summary
from versions
inner join live on versions.item_id = live.item_id
where versions.size >= {{ fewest_bytes }} and live.size <= {{ kept_share }} * versions.size
union all
select
    item_id,
    owner_id,
    'left_behind' as loss,
    items,
    format('It is left, after exactly {:,} of its owner''s were deleted.', deleted_items) as says,
    format(
        'Deleting a user''s items stopped at exactly {:,}, and left {:,} in service.',
        deleted_items,
        items
    ) as summary
from left_behind
union all
select
    item_id,
    owner_id,
    'in_use' as loss,
    items,
    'It was in use, and is deleted.' as says,
    format(
        '{:,} items were deleted that held {:.0f}% of last week''s results.',
        items,
        100 * slot_share
    ) as summary
from in_use
where slot_share >= {{ share_in_use }} and items > 1
union all
select
    item_id,
    owner_id,
    'cut_short' as loss,
    items,
    format('It ends at {:,} bytes.', size) as says,
    format('{:,} items end at exactly {:,} bytes, and none is longer.', items, size) as summary
from longest

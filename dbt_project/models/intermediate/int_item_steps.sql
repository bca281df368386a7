-- In order of as-of, not of loading: a backup may be loaded long after it was taken.
with snapshots as (
    select
        loads.load_id,
        loads.as_of
    from {{ source('audit', 'loads') }} as loads
    cross join {{ source('audit', 'run') }} as run
    inner join {{ source('audit', 'loads') }} as baseline on run.baseline_id = baseline.load_id
    where
        loads.load_id in (run.baseline_id, run.snapshot_id)
        or (
            loads.snapshot_items is not null
            and loads.as_of > baseline.as_of
            and loads.as_of < run.snapshot_as_of
        )
),

touched as (
    select distinct item_id
    from {{ ref('stg_item_changes') }}
    where
        (
            snapshot_id > (select min(load_id) from snapshots)
            and snapshot_id <= (select max(load_id) from snapshots)
        )
        or deleted_at > (select min(as_of) from snapshots)
),

changes as (
    select changes.*
    from {{ ref('stg_item_changes') }} as changes
    semi join touched on changes.item_id = touched.item_id
),

grid as (
    select * from touched
    cross join snapshots
),

states as (
    select
        grid.item_id,
        grid.as_of,
        grid.load_id,
        changes.path,
        changes.content_hash,
        changes.access_count,
        coalesce(
            changes.change <> 'removed' and coalesce(changes.deleted_at > grid.as_of, true), false
        ) as is_live
    from grid
    asof left join changes on grid.item_id = changes.item_id and grid.load_id >= changes.snapshot_id
)

select
    * exclude (load_id),
    lag(is_live) over in_time as was_live,
    -- An item that was not there starts from zero, and one that is gone has no counter to compare.
    access_count - coalesce(lag(access_count) over in_time, 0) as counter_step,
    row_number() over in_time = 1 as is_baseline
from states
window in_time as (partition by item_id order by as_of, load_id)

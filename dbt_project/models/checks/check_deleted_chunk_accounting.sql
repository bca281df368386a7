with run as (
    select * from {{ source('audit', 'run') }}
),

snapshots as (
    select
        load_id,
        snapshot_items,
        lag(snapshot_items, 1, 0) over (order by load_id) as last_items
    from {{ source('audit', 'loads') }}
    where snapshot_items is not null
),

changes as (
    select
        snapshot_id,
        count(*) filter (where change = 'added') as added,
        count(*) filter (where change = 'removed') as removed
    from {{ ref('stg_item_changes') }}
    group by snapshot_id
),

baseline_tombstones as (
    select changes.item_id
    from {{ ref('stg_item_changes') }} as changes
    inner join run on changes.snapshot_id <= run.baseline_id
    cross join {{ ref('history_summary') }} as history
    where
        changes.item_id in (
            select marked.item_id from {{ ref('stg_item_changes') }} as marked
            where marked.deleted_at is not null
        )
    group by changes.item_id
    having arg_max_null(changes.deleted_at, changes.snapshot_id) <= min(history.baseline_as_of)
),

-- Rows that the source keeps as tombstones are in its snapshot, and not live.
baseline as (
    select
        coalesce(sum(changes.added - changes.removed), 0)
        - (select count(*) from baseline_tombstones) as items
    from changes
    inner join run on changes.snapshot_id <= run.baseline_id
),

logged_ids as (
    select
        surface,
        count(distinct item_id) as items
    from {{ ref('int_serves') }}
    group by surface
)

select
    surface || ': distinct = distinct_live + served_then_deleted' as identity,
    distinct_items as left_side,
    distinct_live + served_then_deleted as right_side
from {{ ref('surface_summary') }}
where distinct_items is not null and live_items is not null
union all
select
    summary.surface || ': distinct = ids in the log' as identity,
    summary.distinct_items as left_side,
    logged_ids.items as right_side
from {{ ref('surface_summary') }} as summary
inner join logged_ids on summary.surface = logged_ids.surface
inner join {{ ref('int_surfaces') }} as surfaces on summary.surface = surfaces.surface
where not surfaces.has_counter
union all
select
    'snapshot ' || snapshots.load_id || ': last snapshot + added - deleted = this one' as identity,
    snapshots.last_items + coalesce(changes.added - changes.removed, 0) as left_side,
    snapshots.snapshot_items as right_side
from snapshots
left join changes on snapshots.load_id = changes.snapshot_id
union all
select
    'the week: baseline + added - deleted = live' as identity,
    cast((select baseline.items from baseline) as bigint) + added - deleted as left_side,
    (select count(*) from {{ ref('int_live_items') }}) as right_side
from {{ ref('history_summary') }}
union all
{{ identity(
    'live + tombstones = rows that the source had',
    'select count(*) + (select count(*) from ' ~ ref('int_tombstones') ~ ') from '
    ~ ref('int_live_items'),
    'select snapshot_items from snapshots inner join run on snapshots.load_id = run.snapshot_id'
) }}

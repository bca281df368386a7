with live as (
    select item_id from {{ ref('int_live_items') }}
),

corpus as (
    select case when run.snapshot_id is not null then (select count(*) from live) end as live_items
    from {{ source('audit', 'run') }} as run
),

records as (
    select * from {{ ref('int_item_records') }}
),

logged as (
    select
        surface,
        cast(sum(slots) as bigint) as slots,
        count(*) as distinct_items
    from records
    group by surface
),

still_live as (
    select
        surface,
        count(*) as items
    from records
    semi join live on records.item_id = live.item_id
    group by surface
),

gone as (
    select
        surface,
        count(*) as items
    from records
    anti join live on records.item_id = live.item_id
    group by surface
),

tombstones as (
    select count(*) as items from {{ ref('int_tombstones') }}
),

counts as (
    select
        surfaces.surface,
        surfaces.observed_since,
        surfaces.last_event_at,
        surfaces.requests,
        corpus.live_items,
        -- A counter is deleted with its item, so one snapshot shows a deletion only by a tombstone.
        surfaces.has_events
        or (surfaces.has_counter and (run.snapshots > 1 or tombstones.items > 0)) as sees_deleted,
        case when surfaces.has_events then coalesce(logged.slots, 0) end as slots,
        case when sees_deleted then coalesce(logged.distinct_items, 0) end as distinct_items,
        case
            when surfaces.is_observed and corpus.live_items is not null
                then coalesce(still_live.items, 0)
        end as distinct_live,
        case
            when sees_deleted and corpus.live_items is not null then coalesce(gone.items, 0)
        end as served_then_deleted
    from {{ ref('int_surfaces') }} as surfaces
    left join logged on surfaces.surface = logged.surface
    left join still_live on surfaces.surface = still_live.surface
    left join gone on surfaces.surface = gone.surface
    cross join corpus
    cross join tombstones
    cross join {{ source('audit', 'run') }} as run
)

select
    * exclude (sees_deleted),
    {{ ratio('distinct_live', 'live_items') }} as coverage,
    {{ ratio('slots', 'live_items') }} as capacity_ratio,
    1 - pow(1 - {{ ratio(1, 'live_items') }}, slots) as uniform_coverage
from counts

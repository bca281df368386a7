with events as (
    select
        surface,
        item_id,
        cast(sum(slots) as bigint) as slots,
        min(first_served_at) as first_served_at,
        max(last_served_at) as last_served_at
    from {{ ref('int_serve_totals') }}
    group by all
),

canary_hits as (
    select
        earliest_at,
        latest_at,
        unnest(hit_ids) as item_id
    from {{ ref('int_canary_calls') }}
),

-- A counter is attributed to the canary if it last rose during a canary query that returned the
-- item, and is no higher than those queries explain.
canary_counts as (
    select
        changes.item_id,
        changes.snapshot_id
    from {{ ref('stg_item_changes') }} as changes
    inner join canary_hits as hits
        on changes.item_id = hits.item_id and changes.last_accessed_at >= hits.earliest_at
    group by changes.item_id, changes.snapshot_id
    having
        bool_or(changes.last_accessed_at <= hits.latest_at)
        and max(changes.access_count) <= count(*)
),

-- Every snapshot so far, so that an item stays on record after it is deleted.
counted as (
    select distinct
        surfaces.surface,
        changes.item_id
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    inner join {{ ref('int_surfaces') }} as surfaces on surfaces.has_counter
    anti join canary_counts
        on
            changes.item_id = canary_counts.item_id
            and changes.snapshot_id = canary_counts.snapshot_id
    where changes.access_count > 0
)

select
    events.slots,
    events.first_served_at,
    events.last_served_at,
    coalesce(events.surface, counted.surface) as surface,
    coalesce(events.item_id, counted.item_id) as item_id
from events
full join counted on events.surface = counted.surface and events.item_id = counted.item_id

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

-- Every snapshot so far, so that an item stays on record after it is deleted.
counted as (
    select distinct
        surfaces.surface,
        changes.item_id
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    inner join {{ ref('int_surfaces') }} as surfaces on surfaces.has_counter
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

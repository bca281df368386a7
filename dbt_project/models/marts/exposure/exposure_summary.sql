with counts as (
    select
        {{ exposure_counts() }},
        count(*) filter (where is_above_floor) as floor_items,
        count(*) filter (where is_above_floor and not is_exposed) as floor_no_record,
        count(coalesce(importance, pain)) > 0 as has_floor
    from {{ ref('item_exposure') }}
),

observed as (
    select string_agg(surface, ' and ' order by surface) as surfaces
    from {{ ref('int_surfaces') }}
    where is_observed
)

select
    observed.surfaces,
    counts.exposed as live_union,
    counts.exposed_share,
    counts.no_record,
    counts.in_both,
    case when run.snapshot_id is not null then counts.items end as live_items,
    {{ ratio('counts.no_record', 'counts.items') }} as no_record_share,
    case when counts.has_floor then counts.floor_items end as floor_items,
    case
        when counts.has_floor and observed.surfaces is not null then counts.floor_no_record
    end as floor_no_record
from counts
cross join observed
cross join {{ source('audit', 'run') }} as run

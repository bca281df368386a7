with changes as (
    select
        *,
        row_number() over (order by counter_rise desc) as counter_rank
    from {{ ref('week_item_changes') }}
),

counts as (
    select
        count(*) filter (where is_added) as added,
        count(*) filter (where is_deleted) as deleted,
        count(*) filter (where is_reingested) as reingested,
        count(*) filter (where is_deleted and not is_replaced) as lost,
        count(*) filter (where counter_rise > 0) as counted_items,
        cast(coalesce(sum(counter_rise), 0) as bigint) as counter_rise,
        sum(counter_rise) filter (where counter_rank <= 10) as top10_rise
    from changes
),

search as (
    select has_counter from {{ ref('int_surfaces') }}
    where surface = 'search'
)

select
    baseline.as_of as baseline_as_of,
    run.snapshot_as_of,
    counts.added,
    counts.deleted,
    counts.reingested,
    counts.lost,
    exposure.live_items - counts.added + counts.deleted as baseline_items,
    case when search.has_counter then counts.counted_items end as counted_items,
    case when search.has_counter then counts.counter_rise end as counter_rise,
    {{ ratio('counts.top10_rise', 'counts.counter_rise') }} as counter_top10_share
from {{ source('audit', 'run') }} as run
inner join {{ source('audit', 'loads') }} as baseline on run.baseline_id = baseline.load_id
cross join counts
cross join search
cross join {{ ref('exposure_summary') }} as exposure

with facts as (
    select
        run.*,
        history.baseline_as_of,
        search.has_counter,
        -- A counter that is zero everywhere shows nothing, unless it has just fallen to zero.
        search.has_counter
        or exists (
            select 1 from {{ ref('week_item_changes') }} as changes
            where changes.counter_fall > 0
        ) as has_counts,
        search.is_counter_complete,
        greatest(
            abs({{ days_between('run.week_start', 'history.baseline_as_of') }}),
            abs({{ days_between('run.window_end', 'run.snapshot_as_of') }})
        ) as days_off,
        'The snapshots are of ' || {{ instant_text('history.baseline_as_of') }} || ' and '
        || {{ instant_text('run.snapshot_as_of') }} as span,
        exists(
            select 1 from {{ ref('int_known_items') }} as known
            where known.deleted_at is not null
        ) as has_deletion_times
    from {{ source('audit', 'run') }} as run
    left join {{ ref('history_summary') }} as history on true
    inner join {{ ref('int_surfaces') }} as search on search.surface = 'search'
)

{% set no_baseline %}
    'There is no earlier snapshot to compare this week with. Each audit archives one.'
{% endset %}

{{ evidence('history.baseline', 'baseline_as_of is not null', no_baseline) }}
from facts
union all
{{ evidence('history.snapshots', 'snapshots > 1', no_baseline) }}
from facts
union all
{{ evidence('history.deletions', 'baseline_as_of is not null or has_deletion_times', no_baseline) }}
from facts
union all
{{ evidence('history.counter', 'has_counts', "'No access counter is being written.'") }}
from facts
union all
-- If a week was not audited, the changes cannot be attributed to this one.
select
    'history.week' as evidence_id,
    case
        when baseline_as_of is null or days_off > 3.5 then 'not_measurable'
        when days_off > 0.5 then 'estimate'
        else 'exact'
    end as basis,
    case
        when baseline_as_of is null then {{ no_baseline }}
        when days_off > 3.5 then span || ', too far from this week''s ends to stand for it.'
        when days_off > 0.5 then span || ', not quite at this week''s ends.'
    end as reason
from facts
union all
select
    'history.rises' as evidence_id,
    case when has_counter then 'estimate' else 'not_measurable' end as basis,
    case
        when has_counter
            then
                'A counter need not match what searches returned, and its last rise is lost '
                || 'when an item is deleted between snapshots.'
        else 'No access counter is being written.'
    end as reason
from facts
union all
{{ evidence(
    'history.events',
    'exists (select 1 from ' ~ ref('int_week_serves') ~ ')',
    "'No item is logged as served in this week.'"
) }}
union all
select
    'corpus' as evidence_id,
    'estimate' as basis,
    'The snapshot is of ' || {{ instant_text('snapshot_as_of') }} || ', over a week after this '
    || 'week ended.' as reason
from facts
where is_late and snapshot_id is not null

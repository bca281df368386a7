{% set habit_days = 56 %}
{% set fewest_active_days = 5 %}
{% set most_active_days = 14 %}
{% set longest_regular_pause_days = 8 %}
{% set retired_after_days = 60 %}

-- Deleted items count too: they show that the pipeline ran.
with arrivals as (
    select
        {{ path_prefix('changes.path', 'run.prefix_depth') }} as path_prefix,
        cast(changes.created_at as date) as day,
        max(changes.created_at) as last_at,
        min(run.snapshot_as_of) as as_of
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run
        on changes.snapshot_id <= run.snapshot_id and not run.is_late
    where
        changes.created_at
        between run.as_of - interval {{ habit_days + retired_after_days }} day and run.as_of
    group by all
),

recent as (
    select *
    from arrivals
    qualify row_number() over (partition by path_prefix order by day desc) <= {{ most_active_days }}
),

pauses as (
    select
        *,
        day - lag(day) over (partition by path_prefix order by day) as pause_days
    from recent
),

prefixes as (
    select
        path_prefix,
        count(*) as active_days,
        max(last_at) as last_item_at,
        max(pause_days) as longest_pause_days,
        {{ days_between('max(last_at)', 'min(as_of)') }} as silent_days
    from pauses
    group by path_prefix
)

select
    *,
    case
        when longest_pause_days > {{ longest_regular_pause_days }} then 0
        when silent_days > 2 * longest_pause_days then silent_days
        else 0
    end as overdue_days
from prefixes
where active_days >= {{ fewest_active_days }} and silent_days <= {{ retired_after_days }}

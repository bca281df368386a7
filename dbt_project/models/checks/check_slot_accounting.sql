with weeks as (
    select * from {{ ref('week_summary') }}
),

curve as (
    select
        surface,
        cast(sum(slots) as bigint) as slots
    from {{ ref('week_items') }}
    group by surface
),

days as (
    select
        surface,
        cast(sum(slots) as bigint) as slots,
        cast(sum(requests) as bigint) as requests
    from {{ ref('week_days') }}
    group by surface
),

log_rows as (
    select
        surface,
        count(*) as slots
    from {{ ref('int_serves') }}
    group by surface
),

by_agent as (
    select
        surface,
        cast(sum(slots) as bigint) as slots
    from {{ ref('exposure_by_agent') }}
    group by surface
),

week_rows as (
    select serves.*
    from {{ ref('int_serves') }} as serves
    inner join {{ source('audit', 'run') }} as run
        on serves.served_at >= run.week_start and serves.served_at < run.window_end
),

with_request as (
    select week_rows.*
    from week_rows
    semi join {{ ref('stg_requests') }} as requests
        on week_rows.surface = requests.surface and week_rows.request_id = requests.request_id
)

select
    coalesce(weeks.surface, curve.surface) || ': rank curve = the week''s slots' as identity,
    coalesce(curve.slots, 0) as left_side,
    weeks.slots as right_side
from weeks
full join curve on weeks.surface = curve.surface
{% for measure in ['slots', 'requests'] %}
    union all
    select
        weeks.surface || ': {{ measure }} by day = the week''s' as identity,
        days.{{ measure }} as left_side,
        weeks.{{ measure }} as right_side
    from weeks
    left join days on weeks.surface = days.surface
{% endfor %}
{% for name, totals in [('slots', ref('surface_summary')), ('slots by agent', 'by_agent')] %}
    union all
    select
        log_rows.surface || ': {{ name }} = rows in the log' as identity,
        totals.slots as left_side,
        log_rows.slots as right_side
    from log_rows
    left join {{ totals }} as totals on log_rows.surface = totals.surface
{% endfor %}
union all
{{ identity(
    'the week: rows in the log = rows with a request',
    'select count(*) from week_rows',
    'select count(*) from with_request'
) }}

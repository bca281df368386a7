with daily as (
    select
        requests.surface,
        cast(requests.requested_at as date) as day,
        count(*) as requests
    from {{ ref('stg_requests') }} as requests
    semi join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as run on requests.requested_at < run.window_end
    group by all
),

-- A session shows that the log was being written, whatever it asked for.
watched as (
    select distinct
        logs.surface,
        cast(sessions.seen_at as date) as day
    from {{ ref('stg_sessions') }} as sessions
    inner join {{ ref('int_event_logs') }} as logs on sessions.source = logs.source
),

habits as (
    select
        surface,
        median(requests) as usual_requests,
        min(day) as first_day,
        list(distinct dayname(day)) as active_weekdays
    from daily
    group by surface
    having count(*) >= 3
)

select
    days.surface,
    days.day,
    days.requests,
    dayname(days.day) as weekday,
    -- A weekday that occurred earlier in the log, and never had traffic, is a day off.
    case
        when days.requests > 0 or watched.day is not null then 0
        when days.day - 7 >= habits.first_day and not list_contains(habits.active_weekdays, weekday)
            then 0
        else cast(habits.usual_requests as bigint)
    end as missing_requests
from {{ ref('week_days') }} as days
inner join habits on days.surface = habits.surface
left join watched on days.surface = watched.surface and days.day = watched.day
where not days.is_partial

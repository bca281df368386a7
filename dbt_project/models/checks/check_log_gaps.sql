with calls as (
    select * from {{ ref('int_activity') }}
    where activity = 'search call'
),

daily as (
    select
        requests.surface,
        cast(requests.requested_at as date) as day,
        count(*) as requests
    from {{ ref('stg_requests') }} as requests
    semi join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as run on requests.requested_at < run.window_end
    group by all
    union all
    select
        calls.activity as surface,
        calls.day,
        calls.events as requests
    from calls
    inner join {{ source('audit', 'run') }} as run on calls.first_at < run.window_end
),

days as (
    select
        surface,
        day,
        requests
    from {{ ref('week_days') }}
    where not is_partial
    union all
    select
        'search call' as surface,
        dates.day,
        coalesce(calls.events, 0) as requests
    from {{ ref('int_days') }} as dates
    left join calls on dates.day = calls.day
    where not dates.is_partial and dates.day >= (select min(earliest.day) from calls as earliest)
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
from days
inner join habits on days.surface = habits.surface
left join watched on days.surface = watched.surface and days.day = watched.day
-- A log with no row all week does not pass, however light its usual day is.
qualify
    sum(days.requests) over (partition by days.surface) > 0
    or habits.usual_requests >= coalesce({{ setting('checks.log_gaps.threshold') }}, 0)

{% set fewest_rows = 10 %}
{% set fewest_days = 3 %}
{% set fewest_log_days = 7 %}
{% set shortest_log_silence_days = 14 %}

with run as (
    select
        *,
        least(as_of, snapshot_as_of) as read_at
    from {{ source('audit', 'run') }}
    where not is_late
),

activity as (
    select activity.* from {{ ref('int_activity') }} as activity
    cross join run
),

-- Two logs may hold the same searches. A log of requests that all came back empty moves no counter.
traffic as (
    select
        activity.day,
        max(activity.countable_events) as requests,
        max(activity.countable_events) filter (where activity.activity <> 'brief') as searches,
        min(activity.first_at) as first_at,
        max(activity.last_at) as last_at
    from activity
    inner join run on activity.last_at < run.read_at
    where
        activity.countable_events > 0
        and (
            activity.activity = 'search call'
            or activity.activity in (
                select totals.surface from {{ ref('int_serve_totals') }} as totals
            )
        )
    group by activity.day
),

counter as (
    select
        max(access_count) = 0 as is_zero,
        -- A counter that was never written has been silent since the first item.
        case
            when is_zero then least(min(created_at), (select min(traffic.first_at) from traffic))
            else max(last_accessed_at)
        end as last_written_at
    from {{ ref('int_live_items') }}
    having
        exists (
            select 1 from {{ ref('int_surfaces') }} as surfaces
            where surfaces.has_counter or surfaces.has_dead_counter
        )
),

counter_in_use as (
    select
        'access counter' as instrument,
        counter.last_written_at,
        max(traffic.last_at) as last_expected_at,
        sum(if(counter.is_zero, coalesce(traffic.searches, traffic.requests), traffic.requests))
        filter (where traffic.first_at >= counter.last_written_at) as rows_since,
        case
            when not counter.is_zero then 'stopped'
            when sum(traffic.searches) >= {{ fewest_rows }} then 'zero beside searches'
            else 'zero beside requests'
        end as cause
    from counter
    inner join traffic on counter.last_written_at is not null
    group by counter.last_written_at, counter.is_zero
),

counter_unused as (
    select
        'access counter' as instrument,
        min(writes.first_at) as last_written_at,
        max(writes.last_at) as last_expected_at,
        sum(writes.events) as rows_since,
        'never recalled' as cause
    from activity as writes
    inner join counter on counter.is_zero
    cross join run
    where writes.activity = 'write' and not (select bool_or(activity.is_log) from activity)
    having count(*) >= {{ fewest_days }} and max(writes.last_at) >= min(run.week_start)
),

counted as (
    select * from {{ ref('int_item_counters') }}
    where agent is not null
),

store_searches as (
    select
        counted.counter,
        serves.request_id,
        max(serves.served_at) as served_at
    from {{ ref('int_serves') }} as serves
    inner join counted on serves.item_id = counted.item_id and counted.recalls is not null
    inner join run on serves.served_at < run.read_at
    where serves.surface = 'search'
    group by all
),

stores as (
    select
        stores.*,
        count(searches.request_id) as searches,
        max(searches.served_at) as last_search_at
    from counted as stores
    left join store_searches as searches
        on
            stores.counter = searches.counter
            and searches.served_at > coalesce(stores.store_recalled_at, '-infinity')
    where stores.store_entries is not null
    group by all
),

store_states as (
    select
        stores.*,
        case
            when stores.store_recalled_at is not null then 'frozen'
            -- A full store may have evicted what it counted, which counter_agrees reports.
            when stores.searches > 0 then if(stores.is_store_full, null, 'zero beside searches')
            -- Searches that return only items which the store skips leave it at zero.
            when
                stores.agent in (
                    select totals.agent from {{ ref('int_serve_totals') }} as totals
                    where totals.last_served_at >= run.week_start - interval 7 day
                )
                then null
            when stores.store_touched_at >= run.week_start then 'never recalled'
        end as cause
    from stores
    cross join run
),

log_days as (
    select
        *,
        day - lag(day) over (partition by activity order by day) as pause_days
    from activity
    where is_log
),

logs as (
    select
        activity,
        max(last_at) as last_written_at,
        -- Of its last days only, so that one outage does not excuse the next.
        list_max(max_by(pause_days, day, 28)) as longest_pause_days
    from log_days
    group by activity
    having count(*) >= {{ fewest_log_days }}
),

instruments as (
    select * from counter_in_use
    union all by name
    select * from counter_unused
    union all by name
    select
        counter as instrument,
        coalesce(store_recalled_at, store_since) as last_written_at,
        coalesce(last_search_at, store_touched_at) as last_expected_at,
        if(cause = 'never recalled', store_entries, searches) as rows_since,
        store_entries,
        cause
    from store_states
    where cause is not null
    union all by name
    select
        logs.activity || ' log' as instrument,
        logs.last_written_at,
        max(others.last_at) as last_expected_at,
        case
            when
                count(distinct others.day) >= {{ fewest_days }}
                and {{ days_between('logs.last_written_at', 'max(others.last_at)') }}
                > greatest({{ shortest_log_silence_days }}, 3 * logs.longest_pause_days)
                then sum(others.events)
        end as rows_since,
        'log ended' as cause
    from logs
    left join activity as others on logs.last_written_at < others.first_at
    group by logs.activity, logs.last_written_at, logs.longest_pause_days
),

notes as (
    select
        blind_spots.subject || ' log' as instrument,
        min(blind_spots.note) as note
    from {{ source('audit', 'blind_spots') }} as blind_spots
    semi join {{ ref('int_event_logs') }} as seen
        on blind_spots.kind = seen.source and blind_spots.subject = seen.surface
    group by blind_spots.subject
)

select
    instruments.instrument,
    instruments.last_written_at,
    cast(coalesce(instruments.rows_since, 0) as bigint) as rows_since,
    case
        when instruments.rows_since >= {{ fewest_rows }}
            then {{ days_between('instruments.last_written_at', 'instruments.last_expected_at') }}
        else 0
    end as silent_days,
    instruments.cause,
    instruments.store_entries,
    notes.note
from instruments
left join notes on instruments.instrument = notes.instrument

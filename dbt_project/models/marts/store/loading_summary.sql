with run as (
    select * from {{ source('audit', 'run') }}
),

files as (
    select
        count(is_cut) as capped_files,
        count(*) filter (where is_cut and lines_beyond_cap is null) as uncounted_files,
        cast(sum(coalesce(lines_beyond_cap, if(not is_cut, 0, null))) as bigint)
            as lines_beyond_cap,
        count(*) filter (where is_index and lines > 0) > 0 as has_index
    from {{ ref('loaded_files') }}
),

events as (
    select sessions.* from {{ ref('stg_sessions') }} as sessions
    inner join run on sessions.seen_at < run.as_of
),

records as (
    select
        count(*) as records,
        min(coalesce(created_at, updated_at)) as first_dated_at
    from {{ ref('int_live_items') }}
    where item_id in (select versions.item_id from {{ ref('int_record_versions') }} as versions)
),

-- A session cannot miss an index that is not written yet. With no sign of when it was, the index
-- is older than every session, or they would show the writing.
origin as (
    select
        coalesce(
            min(seen_at) filter (where event in ('with_memory', 'wrote_index')),
            (select records.first_dated_at from records),
            '-infinity'
        ) as indexed_at,
        greatest(
            max(seen_at) filter (where event = 'opened_record'),
            (
                select max(logs.last_event_at) from {{ ref('int_event_logs') }} as logs
                where logs.surface = 'search'
            )
        ) as last_read_at,
        (
            select min(served.first_served_at) from {{ ref('int_item_records') }} as served
            where served.surface = 'brief'
        ) as first_listed_at
    from events
),

sessions as (
    select
        min(seen_at) as started_at,
        bool_or(event = 'with_memory') as has_memory
    from events
    where event in ('with_memory', 'without_memory')
    group by source, session_id
),

judged as (
    select
        sessions.*,
        sessions.started_at >= run.week_start and sessions.started_at < run.window_end
            as is_in_week,
        not sessions.has_memory and files.has_index and sessions.started_at > origin.indexed_at
            as is_missed,
        is_missed and sessions.started_at > coalesce(
            max(sessions.started_at) filter (where sessions.has_memory) over (), '-infinity'
        ) as is_in_last_run,
        sessions.has_memory and sessions.started_at >= origin.first_listed_at
        and sessions.started_at > coalesce(origin.last_read_at, '-infinity') as is_since_read
    from sessions
    cross join origin
    cross join files
    cross join run
),

counts as (
    select
        count(*) as sessions,
        count(*) filter (where is_in_week) as week_sessions,
        count(*) filter (where is_in_week and is_missed) as week_missed,
        min(started_at) filter (where is_in_week and is_missed) as week_missed_since,
        count(*) filter (where is_in_last_run) as missed_in_a_row,
        min(started_at) filter (where is_in_last_run) as missed_since,
        count(*) filter (where has_memory) as sessions_with_memory,
        count(*) filter (where is_since_read) as sessions_since_read,
        min(started_at) filter (where is_since_read) as unread_since
    from judged
)

select
    files.*,
    counts.*,
    records.records,
    origin.last_read_at
from files
cross join counts
cross join records
cross join origin

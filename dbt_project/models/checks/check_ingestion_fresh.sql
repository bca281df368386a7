{% set fewest_active_days = 5 %}
{% set most_active_days = 14 %}
{% set longest_regular_pause_days = 8 %}
{% set long_silence_days = 60 %}
{% set retired_after_days = 365 %}
{% set personal_share = 0.4 %}
{% set fewest_used_days = 3 %}
{% set whole_store = "'(whole store)'" %}

with run as (
    select * from {{ source('audit', 'run') }}
    where not is_late
),

-- Deleted items count too: they show that the pipeline ran.
writes as (
    select
        case
            when changes.path is null then '(no path)'
            else {{ path_prefix('changes.path', 'run.prefix_depth') }}
        end as path_prefix,
        changes.owner_id,
        cast(changes.created_at as date) as day,
        max(changes.created_at) as last_at
    from {{ ref('stg_item_details') }} as changes
    inner join run on changes.snapshot_id <= run.snapshot_id and changes.created_at <= run.as_of
    group by all
),

arrivals as (
    -- Each user's folder is a part of one feed.
    select
        * replace (
            regexp_replace(
                case
                    when contains(path_prefix, owner_id) and ends_with(path_prefix, '/')
                        then array_to_string(list_transform(
                            string_split(path_prefix, '/'),
                            lambda part: if(contains(part, owner_id), '*', part)
                        ), '/')
                    else path_prefix
                end,
                '(?i)(^|/)(users?|owners?|customers?|tenants?)/[^/]+/',
                '\1\2/*/'
            ) as path_prefix
        ),
        false as is_dated_only
    from writes
    where (select bool_or(others.path_prefix <> '(no path)') from writes as others)
    union all by name
    select
        * replace ({{ whole_store }} as path_prefix),
        false as is_dated_only
    from writes
    union all by name
    -- A file keeps its date when it is moved, so such dates say nothing of its folder.
    select
        {{ whole_store }} as path_prefix,
        details.owner_id,
        cast(items.dated_at as date) as day,
        max(items.dated_at) as last_at,
        true as is_dated_only
    from {{ ref('int_live_items') }} as items
    inner join {{ ref('int_live_item_details') }} as details on items.item_id = details.item_id
    inner join run on items.dated_at <= run.as_of
    where items.created_at is null and details.role is null
    group by all
),

days as (
    select
        path_prefix,
        day,
        max(last_at) as last_at,
        min(day) over (partition by path_prefix) as first_day
    from arrivals
    group by path_prefix, day
    qualify row_number() over (partition by path_prefix order by day desc) <= {{ most_active_days }}
),

pauses as (
    select
        *,
        day - lag(day) over (partition by path_prefix order by day) as pause_days
    from days
),

habits as (
    select
        pauses.path_prefix,
        count(*) as active_days,
        min(pauses.first_day) as first_day,
        min(pauses.day) as recent_from,
        max(pauses.day) as last_day,
        max(pauses.last_at) as last_item_at,
        max(pauses.pause_days) as longest_pause_days,
        {{ days_between('max(pauses.last_at)', 'min(run.snapshot_as_of)') }} as silent_days
    from pauses
    cross join run
    group by pauses.path_prefix
    having count(*) >= {{ fewest_active_days }}
),

writers as (
    select
        arrivals.path_prefix,
        arrivals.owner_id,
        bool_and(arrivals.is_dated_only) as is_dated_only,
        count(distinct arrivals.day)
        / sum(count(distinct arrivals.day)) over (partition by arrivals.path_prefix) as day_share
    from arrivals
    inner join habits on arrivals.path_prefix = habits.path_prefix
    where arrivals.day >= habits.recent_from
    group by arrivals.path_prefix, arrivals.owner_id
),

-- A feed that rests on one person stops when they are away.
kinds as (
    select
        path_prefix,
        bool_or(owner_id is not null and day_share > {{ personal_share }}) as is_personal,
        bool_and(is_dated_only) as is_dated_only
    from writers
    group by path_prefix
),

owners as (
    select count(distinct owner_id) = 1 as is_only_one from writes
),

feeds as (
    select
        habits.*,
        kinds.is_personal,
        kinds.is_dated_only,
        habits.path_prefix = {{ whole_store }} as is_whole_store
    from habits
    inner join kinds on habits.path_prefix = kinds.path_prefix
    cross join owners
    where is_whole_store or not kinds.is_personal or owners.is_only_one
),

main_writers as (
    select * from writers
    where path_prefix = {{ whole_store }} and day_share > {{ personal_share }}
),

-- A request with no user is theirs only if the store has no other owner, or two write alike.
owner_days as (
    select distinct cast(requests.requested_at as date) as day
    from {{ ref('stg_requests') }} as requests
    inner join feeds on feeds.is_personal and requests.requested_at > feeds.last_item_at
    where
        requests.user_id in (select main_writers.owner_id from main_writers)
        or (
            requests.user_id is null
            and (
                (select owners.is_only_one from owners)
                or (select count(*) from main_writers) > 1
            )
        )
),

-- The days, since a feed's last, on which the system was in use.
uses as (
    select
        feeds.path_prefix,
        count(distinct activity.day) as used_days,
        max(activity.day) as last_used_day
    from feeds
    inner join {{ ref('int_activity') }} as activity on feeds.last_day < activity.day
    where
        (activity.activity <> 'write' or not feeds.is_whole_store)
        and (not feeds.is_personal or activity.day in (select owner_days.day from owner_days))
    group by feeds.path_prefix
),

judged as (
    select
        feeds.*,
        coalesce(
            uses.used_days >= {{ fewest_used_days }}
            and uses.last_used_day >= run.week_start - interval 7 day,
            false
        ) as is_in_use,
        feeds.silent_days > {{ long_silence_days }} as is_long_silent,
        -- A short project, and a feed that a new one followed, ended on purpose.
        is_long_silent and not feeds.is_whole_store and (
            feeds.active_days < {{ most_active_days }}
            or feeds.silent_days > {{ retired_after_days }}
            or exists (
                select 1 from feeds as later
                where later.first_day between feeds.last_day - 7 and feeds.last_day + 14
            )
        ) as is_retired,
        case
            when feeds.longest_pause_days > {{ longest_regular_pause_days }} then false
            when feeds.silent_days <= 2 * feeds.longest_pause_days then false
            when is_long_silent or feeds.is_personal or feeds.is_dated_only then is_in_use
            -- Only a log can show that the whole system is idle.
            else uses.used_days is not null or not exists (
                select 1 from {{ source('audit', 'observations') }} as seen
                where
                    seen.evidence = 'events'
                    and coalesce(seen.subject, '') not in ('uses', 'outcomes')
            )
        end as is_overdue
    from feeds
    cross join run
    left join uses on feeds.path_prefix = uses.path_prefix
)

select
    path_prefix,
    active_days,
    last_item_at,
    longest_pause_days,
    silent_days,
    if(is_overdue, silent_days, 0) as overdue_days,
    is_whole_store
from judged
where not is_retired and (is_in_use or not is_long_silent)
-- The store is named only where no feed that has stopped explains its silence.
qualify
    not is_whole_store
    or last_item_at > coalesce(
        max(last_item_at) filter (where is_overdue and not is_whole_store) over (), '-infinity'
    )

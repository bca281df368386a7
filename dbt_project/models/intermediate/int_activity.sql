with logs as (
    select * from {{ ref('int_event_logs') }}
),

signs as (
    select
        requests.surface as activity,
        requests.requested_at as seen_at,
        true as may_count
    from {{ ref('stg_requests') }} as requests
    semi join logs on requests.source = logs.source and requests.surface = logs.surface
    where not {{ is_probe('requests.is_marked_probe', 'requests.agent', 'false') }}
    union all
    select
        'search call' as activity,
        calls.searched_at as seen_at,
        coalesce(calls.result_count > 0, calls.error is null) as may_count
    from {{ ref('stg_searches') }} as calls
    anti join logs on calls.source = logs.source and logs.surface = 'search'
    where calls.source not in {{ kinds_with('is_canary') }}
    union all
    -- A system writes its own reports whether or not anyone uses it.
    select
        'write' as activity,
        coalesce(items.created_at, items.dated_at) as seen_at,
        false as may_count
    from {{ ref('int_live_items') }} as items
    anti join {{ ref('stg_item_details') }} as details
        on items.item_id = details.item_id and details.role = 'machine_written'
    union all
    select
        'count' as activity,
        last_accessed_at as seen_at,
        false as may_count
    from {{ ref('int_live_items') }}
    where access_count > 0
)

select
    signs.activity,
    cast(signs.seen_at as date) as day,
    signs.activity not in ('write', 'count') as is_log,
    count(*) as events,
    count(*) filter (where signs.may_count) as countable_events,
    min(signs.seen_at) as first_at,
    max(signs.seen_at) as last_at
from signs
inner join {{ source('audit', 'run') }} as run on signs.seen_at < run.as_of
group by all

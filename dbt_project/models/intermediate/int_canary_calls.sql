with hits as (
    select
        request_id,
        list(distinct item_id) as hit_ids
    from {{ ref('stg_serves') }}
    where source in {{ kinds_with('is_canary') }}
    group by request_id
),

calls as (
    select
        *,
        split_part(request_id, '-', 2) as run_id
    from {{ ref('stg_searches') }}
    where source in {{ kinds_with('is_canary') }}
),

-- A scheduled canary runs just after the week closes, and as-of has whole seconds.
runs as (
    select
        calls.run_id,
        min(calls.searched_at) as started_at
    from calls
    cross join {{ source('audit', 'run') }} as run
    where calls.mode_requested <> 'unjudged'
    group by calls.run_id, run.week_start, run.as_of
    having
        started_at >= run.week_start
        and started_at < least(run.as_of + interval 1 second, run.week_start + interval 14 day)
)

select
    calls.request_id,
    calls.searched_at,
    calls.error,
    calls.mode_requested,
    calls.mode_used,
    requests.scope as target_id,
    calls.run_id,
    calls.run_id = (select arg_max(runs.run_id, runs.started_at) from runs) as is_reported,
    calls.latency_ms / 1000 as latency_s,
    coalesce(hits.hit_ids, []) as hit_ids,
    -- Other logs have whole seconds and their own clock, so allow a margin.
    calls.searched_at - interval 2 second as earliest_at,
    calls.searched_at + to_milliseconds(cast(calls.latency_ms as bigint) + 2000) as latest_at
from calls
left join {{ ref('stg_requests') }} as requests
    on calls.request_id = requests.request_id and calls.source = requests.source
left join hits on calls.request_id = hits.request_id

with hits as (
    select
        request_id,
        list(distinct item_id) as hit_ids
    from {{ ref('stg_serves') }}
    where source in {{ kinds_with('is_canary') }}
    group by request_id
)

select
    calls.request_id,
    calls.searched_at,
    calls.error,
    calls.mode_requested,
    calls.mode_used,
    requests.scope as target_id,
    split_part(calls.request_id, '-', 2) as run_id,
    calls.latency_ms / 1000 as latency_s,
    coalesce(hits.hit_ids, []) as hit_ids,
    -- Other logs have whole seconds and their own clock, so allow a margin.
    calls.searched_at - interval 2 second as earliest_at,
    calls.searched_at + to_milliseconds(cast(calls.latency_ms as bigint) + 2000) as latest_at
from {{ ref('stg_searches') }} as calls
left join {{ ref('stg_requests') }} as requests
    on calls.request_id = requests.request_id and calls.source = requests.source
left join hits on calls.request_id = hits.request_id
where calls.source in {{ kinds_with('is_canary') }}

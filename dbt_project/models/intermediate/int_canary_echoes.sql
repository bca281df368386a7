with calls as (
    select * from {{ ref('int_canary_calls') }}
),

requests as (
    select * from {{ ref('stg_requests') }}
    where surface = 'search' and source not in {{ kinds_with('is_canary') }}
),

meanwhile as (
    select
        requests.request_id,
        requests.requested_at,
        list_sort(coalesce(list(distinct serves.item_id) filter (
            where serves.item_id is not null
        ), [])) as hit_ids
    from requests
    semi join calls on requests.requested_at between calls.earliest_at and calls.latest_at
    left join {{ ref('stg_serves') }} as serves
        on
            requests.source = serves.source
            and requests.request_id = serves.request_id
            and serves.surface = 'search'
    group by requests.source, requests.request_id, requests.requested_at
)

select request_id
from requests
where agent = 'memcensus-canary' or request_id in (select calls.request_id from calls)
union
-- If the log has neither the canary's agent nor its request id, match by time and results.
select meanwhile.request_id
from meanwhile
inner join calls
    on
        meanwhile.hit_ids = list_sort(calls.hit_ids)
        and meanwhile.requested_at between calls.earliest_at and calls.latest_at

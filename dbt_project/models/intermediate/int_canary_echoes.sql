with calls as (
    select * from {{ ref('int_canary_calls') }}
),

requests as (
    select * from {{ ref('stg_requests') }}
    where surface = 'search' and source not in {{ kinds_with('is_canary') }}
),

meanwhile as (
    select
        requests.source,
        requests.request_id,
        calls.request_id as call_id,
        calls.hit_ids
    from requests
    inner join calls on requests.requested_at between calls.earliest_at and calls.latest_at
)

select request_id
from requests
where agent = 'memcensus-canary' or request_id in (select calls.request_id from calls)
union
-- If the log has neither the canary's agent nor its request id, match by time and results.
select meanwhile.request_id
from meanwhile
left join {{ ref('stg_serves') }} as serves
    on
        meanwhile.source = serves.source
        and meanwhile.request_id = serves.request_id
        and serves.surface = 'search'
group by meanwhile.request_id, meanwhile.call_id, meanwhile.hit_ids
having
    count(distinct serves.item_id) = len(meanwhile.hit_ids)
    and bool_and(serves.item_id is null or list_contains(meanwhile.hit_ids, serves.item_id))

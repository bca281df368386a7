with run as (
    select * from {{ source('audit', 'run') }}
),

-- A holdout shortens briefs on purpose.
withheld as (
    {{ withheld_by_request(ref('stg_holdouts')) }}
),

-- Last week too, so that a week in which every brief is short still fails the check.
last_week as (
    select
        serves.request_id,
        serves.agent,
        count(*) + coalesce(max(withheld.withheld), 0) as slots
    from {{ ref('int_serves') }} as serves
    left join withheld on serves.request_id = withheld.request_id
    inner join run
        on serves.served_at >= run.week_start - interval 7 day and serves.served_at < run.week_start
    where serves.surface = 'brief'
    group by serves.request_id, serves.agent
),

this_week as (
    select
        requests.request_id,
        requests.agent,
        count(serves.item_id) + coalesce(max(withheld.withheld), 0) as slots
    from {{ ref('int_week_requests') }} as requests
    left join withheld on requests.request_id = withheld.request_id
    left join {{ ref('int_week_serves') }} as serves
        on requests.surface = serves.surface and requests.request_id = serves.request_id
    -- As-of may cut the last request short. An index that is sent whole has no set size.
    inner join run on requests.requested_at < run.as_of - interval 2 second
    where
        requests.surface = 'brief' and not requests.is_probe
        and requests.source not in {{ kinds_with('delivers_whole_index') }}
    group by all
),

modes as (
    select
        agent,
        mode(slots order by slots desc) as slots
    from last_week
    group by agent
    union all
    select
        agent,
        mode(slots order by slots desc) as slots
    from this_week
    group by agent
),

usual as (
    select
        agent,
        max(slots) as usual_slots
    from modes
    group by agent
)

select
    usual.usual_slots,
    coalesce(this_week.agent, '(none)') as agent,
    count(*) as requests,
    count(*) filter (where this_week.slots < usual.usual_slots) as short_requests,
    min(this_week.slots) as fewest_slots,
    arg_min(this_week.request_id, (this_week.slots, this_week.request_id)) as shortest_request_id,
    short_requests / count(*) as short_share
from this_week
inner join usual on this_week.agent is not distinct from usual.agent
group by this_week.agent, usual.usual_slots

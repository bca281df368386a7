{# Changes that began within this many days of the one before are one event. #}
{% set together = 2 %}

with changes as (
    select
        *,
        coalesce(since_day - lag(since_day) over (order by since_day) > {{ together }}, true)
            as is_first
    from {{ ref('signal_changes') }}
    where verdict = 'worse'
),

grouped as (
    select
        *,
        max(since_day) filter (where is_first) over (order by since_day) as first_day
    from changes
),

events as (
    select
        *,
        arg_max(since_day, z) over (partition by first_day) as event_day
    from grouped
),

writes as (
    select
        day,
        value,
        median(value) over () as usual
    from {{ ref('daily_signals') }}
    where signal = 'items.written' and segment = ''
),

happenings as (
    select
        changed_on as day,
        'a change was noted: ' || note as what
    from {{ source('audit', 'changes') }}
    union all
    select
        day,
        format('{:,.0f} items were written, where {:,.0f} is usual', value, usual) as what
    from writes
    where value >= 20 + 3 * usual
    union all
    select
        cast(min(requested_at) as date) as day,
        'the agent ' || agent || ' first appeared' as what
    from {{ ref('stg_requests') }}
    where agent is not null and source not in {{ kinds_with('is_canary') }}
    group by agent
    -- Those that came with the log itself are not new.
    qualify day > min(day) over () + 1
)

select
    events.signal,
    events.segment,
    events.event_day,
    events.since_day,
    events.until_day,
    events.shape,
    events.says,
    events.z,
    (
        select array_to_string(list_sort(list(happenings.what))[:3], '; ') from happenings
        where abs(happenings.day - events.event_day) <= 1
    ) as meanwhile,
    if(events.shape = 'collapse', 'fail', 'warn') as severity
from events

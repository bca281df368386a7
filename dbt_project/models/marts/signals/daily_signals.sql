{# To add a signal, add a select with day, signal, value and count to `measured`. It is then judged
   as a mean that may move neither way. The macro `signal` says more of one. #}
{% set plural = "if(surface = 'search', 'searches', 'briefs')" %}
{% set fewest_of_a_kind = 100 %}

with run as (
    select * from {{ source('audit', 'run') }}
),

calendar as (
    select cast(unnest(range({{ signals_begin() }}, window_end, interval 1 day)) as date) as day
    from run
),

requests as (
    select
        *,
        sum(rising_requests) over whole > sum(falling_requests) over whole as are_distances
    from {{ ref('int_request_days') }}
    window whole as (partition by surface)
),

logs as (
    select
        surface,
        min(day) as first_day,
        max(day) as last_day
    from requests
    group by surface
),

-- A day with no request is a zero only between a log's first and last, and outside its gaps.
traffic as (
    select
        logs.surface,
        calendar.day,
        coalesce(requests.requests, 0) as requests
    from logs
    inner join calendar on logs.first_day < calendar.day and logs.last_day >= calendar.day
    left join requests
        on logs.surface = requests.surface and calendar.day = requests.day and requests.segment = ''
    where not exists (
        select 1 from {{ source('audit', 'gaps') }} as gaps
        where
            gaps.subject = logs.surface and gaps.cause <> 'rejected'
            and calendar.day between coalesce(cast(gaps.first_at as date), calendar.day)
            and coalesce(cast(gaps.last_at as date), calendar.day)
    )
),

items as not materialized (
    select * from ({{ last_known_items(ref('stg_item_details')) }})
),

returned as (
    select
        serves.item_id,
        cast(serves.served_at as date) as day,
        count(*) as slots
    from {{ ref('int_serves') }} as serves
    anti join {{ ref('int_named_probes') }} as named
        on serves.surface = named.surface and serves.request_id = named.request_id
    where serves.served_at >= {{ signals_begin() }} and serves.surface = 'search'
    group by all
),

by_kind as (
    select
        returned.day,
        items.kind,
        sum(returned.slots) as slots,
        sum(returned.slots * (returned.slots - 1)) as pairs
    from returned
    left join items on returned.item_id = items.item_id
    group by all
),

repeats as (
    select
        day,
        sum(slots) as slots,
        sum(pairs) as pairs
    from by_kind
    group by day
),

kinds as (
    select kind from by_kind
    where kind is not null
    group by kind
    qualify sum(slots) >= sum(sum(slots)) over () / 10 and count(*) over () > 1
),

calls as (
    select
        cast(searched_at as date) as day,
        count(*) as calls,
        count(error) as errors,
        count(*) filter (where latency_ms > 0) as timed_calls,
        exp(avg(ln(latency_ms)) filter (where latency_ms > 0)) as latency_ms
    from {{ ref('stg_searches') }}
    where source not in {{ kinds_with('is_canary') }} and caller is distinct from 'memcensus-canary'
    group by all
),

edits as (
    select
        'written' as edit,
        coalesce(kind, '') as kind,
        cast(created_at as date) as day,
        count(*) as items,
        count(*) filter (where size > 0) as sized_items,
        sum(ln(size)) filter (where size > 0) as log_sizes
    from items
    group by all
    union all by name
    select
        'rewritten' as edit,
        cast(updated_at as date) as day,
        count(*) as items
    from items
    -- In some stores a search moves this date too.
    where updated_at > created_at + interval 1 minute and coalesce(access_count, 0) = 0
    group by all
    union all by name
    select
        'deleted' as edit,
        cast(deleted_at as date) as day,
        count(*) as items
    from items
    where not is_deletion_undated
    group by all
),

edit_series as (
    select
        edit,
        '' as segment
    from edits
    where day is not null
    union
    select
        edit,
        kind as segment
    from edits
    where edit = 'written'
    group by edit, kind
    qualify sum(items) >= {{ fewest_of_a_kind }} and count(*) over () between 2 and 8
),

-- The store's dates show nothing from before its first item, or since its snapshot.
edit_days as (
    select
        edit_series.*,
        calendar.day,
        coalesce(sum(edits.items), 0) as items,
        sum(edits.sized_items) as sized_items,
        sum(edits.log_sizes) as log_sizes
    from edit_series
    cross join calendar
    left join edits
        on
            edit_series.edit = edits.edit and calendar.day = edits.day
            and edit_series.segment in ('', edits.kind)
    where
        calendar.day > (
            select min(every.day) from edits as every
            where every.edit = 'written'
        )
        and calendar.day < (
            select cast(loads.as_of as date)
            from {{ source('audit', 'loads') }} as loads
            inner join run on loads.load_id = run.snapshot_id
        )
    group by all
),

measured as (
    select
        day,
        requests as value,
        requests as count,
        {{ signal("surface || '.requests'", plural ~ " || ' a day'", 'count', "'down'") }}
    from traffic
    union all by name
    select
        day,
        segment,
        empty_requests / requests as value,
        requests as count,
        {{ signal(
            "surface || '.empty'", "'the share of empty ' || " ~ plural, 'share', "'up'",
            is_vital=true
        ) }}
    from requests
    union all by name
    select
        day,
        segment,
        results / filled_requests as value,
        filled_requests as count,
        {{ signal(
            "surface || '.results'", "'results per ' || surface", 'mean', "'down'", 1.3, true
        ) }}
    from requests
    union all by name
    select
        day,
        segment,
        top_scores / scored_requests as value,
        scored_requests as count,
        {{ signal(
            "surface || '.top_score'",
            "'the top ' || if(are_distances, 'distance', 'score') || ' of ' || " ~ plural,
            'mean', "if(are_distances, 'up', 'down')", 1.3, true
        ) }}
    from requests
    union all by name
    select
        day,
        segment,
        tokens / sized_requests as value,
        sized_requests as count,
        {{ signal("surface || '.tokens'", "'tokens per ' || surface", 'mean', "'both'") }}
    from requests
    union all by name
    select
        day,
        recent_requests / dated_requests as value,
        dated_requests as count,
        {{ signal(
            "surface || '.recent'",
            "'the share of ' || " ~ plural ~ " || ' with an item of the last week'",
            'share', "'down'", 4, may_drift=false
        ) }}
    from requests
    where segment = '' and surface = 'search'
    union all by name
    select
        day,
        pairs / (slots * (slots - 1)) as value,
        slots as count,
        {{ signal(
            "'search.sameness'", "'the chance that two results are one item'", 'mean',
            "'up'", 3
        ) }}
    from repeats
    where slots >= 20
    union all by name
    select
        repeats.day,
        kinds.kind as segment,
        coalesce(by_kind.slots, 0) / repeats.slots as value,
        -- The results of one search are much alike, so they count as about one in five.
        repeats.slots // 5 as count,
        {{ signal(
            "'search.kind'", "'the share of results'", 'share', "'down'", 4, may_drift=false
        ) }}
    from repeats
    cross join kinds
    left join by_kind on repeats.day = by_kind.day and kinds.kind = by_kind.kind
    union all by name
    select
        day,
        errors / calls as value,
        calls as count,
        {{ signal(
            "'search.errors'", "'the share of searches that fail'", 'share', "'up'", is_vital=true
        ) }}
    from calls
    union all by name
    select
        day,
        latency_ms as value,
        timed_calls as count,
        {{ signal("'search.latency_ms'", "'the usual latency in milliseconds'", 'mean', "'up'") }}
    from calls
    union all by name
    select
        day,
        segment,
        items as value,
        items as count,
        (
            select sum(traffic.requests) from traffic
            where traffic.day = edit_days.day
        ) as follows,
        {{ signal(
            "'items.' || edit", "'items ' || edit || ' a day'", 'count', "if(edit = 'written',
            'down', 'up')"
        ) }}
    from edit_days
    union all by name
    select
        day,
        segment,
        exp(log_sizes / sized_items) as value,
        sized_items as count,
        {{ signal("'items.size'", "'the usual bytes of a new item'", 'mean', "'both'") }}
    from edit_days
    union all by name
    select
        cast(used_at as date) as day,
        count(distinct request_id) filter (where item_id is not null)
        / count(distinct request_id) as value,
        count(distinct request_id) as count,
        {{ signal(
            "'use.requests'", "'the share of requests that used a result'", 'share', "'down'",
            is_vital=true
        ) }}
    from {{ ref('stg_uses') }}
    group by all
    union all by name
    select
        cast(outcomes.outcome_at as date) as day,
        sum(outcomes.value) / sum(coalesce(outcomes.denominator, 1)) as value,
        count(*) as count,
        'outcome' as signal,
        'the outcome' as label,
        if(bool_and(bool_and(outcomes.value in (0, 1))) over (), 'share', 'mean') as form,
        if(any_value(chosen.better) = 'lower', 'up', 'down') as worse,
        1.3 as matters,
        true as is_vital
    from {{ ref('int_outcomes') }} as outcomes
    cross join {{ source('audit', 'outcome') }} as chosen
    group by cast(outcomes.outcome_at as date)
    union all by name
    select
        cast(ran_at as date) as day,
        count(rank) / count(*) as value,
        count(*) as count,
        {{ signal(
            "'recall.' || origin", "'recall on ' || origin || ' queries'", 'share', "'down'",
            is_vital=true
        ) }}
    from {{ ref('stg_recall') }}
    where state <> 'gone' and origin <> 'respelt'
    group by all
)

select
    measured.day,
    measured.signal,
    coalesce(measured.segment, '') as segment,
    cast(measured.value as double) as value,
    cast(measured.count as bigint) as count,
    cast(measured.follows as double) as follows,
    coalesce(measured.label, measured.signal) as label,
    coalesce(measured.form, 'mean') as form,
    coalesce(measured.worse, 'both') as worse,
    cast(coalesce(measured.matters, 1.5) as double) as matters,
    coalesce(measured.is_vital, false) as is_vital,
    coalesce(measured.may_drift, true) and coalesce(measured.form, '') <> 'count' as may_drift
from measured
semi join calendar on measured.day = calendar.day
cross join run
where
    isfinite(measured.value)
    -- A day that is not over has only a part of its count.
    and (coalesce(measured.form, '') <> 'count' or measured.day < cast(run.window_end as date))

{% set window_ms = 50 %}
{% set control_ms = 2000 %}

with contents as (
    select
        surface,
        request_id,
        -- A sum, so that the order in which rows were logged does not matter.
        sum(hash(item_id)) as items_hash
    from {{ ref('int_week_serves') }}
    group by all
),

callers as (
    select details.*
    from {{ ref('stg_requests') }} as details
    inner join {{ source('audit', 'run') }} as run on details.requested_at >= run.week_start
    where details.user_id is not null or details.session_id is not null
),

requests as (
    select
        requests.surface,
        requests.request_id,
        requests.requested_at,
        -- Two empty requests may well be two questions. A wrapper logs each call once, so its
        -- equal requests are two calls, as when a small store answers several queries at once.
        case
            when
                contents.items_hash is not null
                and requests.source not in {{ kinds_with('wraps_store') }}
                then epoch_us(requests.requested_at)
        end as at_us,
        hash(
            requests.surface, requests.agent, requests.scope,
            callers.user_id, callers.session_id, contents.items_hash
        ) as call_hash
    from {{ ref('int_week_requests') }} as requests
    left join contents
        on requests.surface = contents.surface and requests.request_id = contents.request_id
    left join callers
        on
            requests.source = callers.source
            and requests.surface = callers.surface
            and requests.request_id = callers.request_id
    where not requests.is_probe and requests.is_lookup is not true
),

paused as (
    select
        *,
        (at_us - lag(at_us) over same) / 1000 as pause_ms,
        lag(request_id) over same as earlier_request_id
    from requests
    window same as (partition by call_hash order by requested_at, request_id)
),

repeats as (
    select
        surface,
        count(*) as requests,
        count(*) filter (where pause_ms <= {{ window_ms }}) as repeats,
        count(*) filter (where pause_ms > {{ window_ms }} and pause_ms <= {{ control_ms }})
            as near_repeats,
        bool_and(requested_at = date_trunc('second', requested_at)) as has_whole_seconds,
        bool_and(requested_at = date_trunc('minute', requested_at)) as has_whole_minutes,
        -- A busy caller repeats itself by chance, and then also does so after a longer pause.
        near_repeats * case when has_whole_seconds then 1.5 else 0.25 end
        + least(near_repeats, 3) as chance_limit,
        min(requested_at) filter (where pause_ms <= {{ window_ms }}) as first_repeat_at,
        arg_min(earlier_request_id || ' and ' || request_id, (requested_at, request_id))
        filter (where pause_ms <= {{ window_ms }}) as example
    from paused
    group by surface
),

empties as (
    select
        surface,
        min(searches_source) as searches_source,
        cast(sum(requests) filter (where is_in_week) as bigint) as counted_requests,
        cast(sum(empty_requests) filter (where is_in_week) as bigint) as empty_requests,
        cast(sum(uncounted_requests) filter (where is_in_week) as bigint) as uncounted_requests,
        sum(empty_requests) > 0 or min(searches_source) is not null as shows_empty
    from {{ ref('empty_requests_by_day') }}
    group by surface
)

select
    surfaces.surface,
    empties.* exclude (surface),
    {{ ratio('empties.empty_requests', 'empties.counted_requests') }} as empty_share,
    repeats.requests,
    -- Times cut to the minute cannot tell a repeat from a second request.
    case
        when repeats.repeats = 0 or not repeats.has_whole_minutes then repeats.repeats
    end as repeated_requests,
    repeats.has_whole_seconds,
    repeats.repeats <= repeats.chance_limit as is_within_chance,
    repeats.first_repeat_at,
    repeats.example,
    case
        when repeated_requests >= 3 + repeats.chance_limit
            then repeated_requests / repeats.requests
        when repeated_requests is not null then 0
    end as unexplained_share
from {{ ref('int_surfaces') }} as surfaces
left join repeats on surfaces.surface = repeats.surface
left join empties on surfaces.surface = empties.surface

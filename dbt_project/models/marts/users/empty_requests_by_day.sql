{# Search logs often have no agent at all, and then a missing one does not mark a probe. #}
{% set logs_agents -%}
    (logged.surface = 'brief' or (select seen.by_serves from has_agents as seen))
{%- endset %}
{% set logs_callers = '(select seen.by_searches from has_agents as seen)' %}
{% set is_canary = "searches.caller = 'memcensus-canary'" %}

with run as (
    select
        *,
        week_start - interval 28 day as history_start
    from {{ source('audit', 'run') }}
),

-- A user with no memories yet is right to find nothing, unless most of the store is anyone's.
newcomers as (
    select
        owner as user_id,
        first_item_at + interval 1 day as settled_at
    from {{ ref('exposure_by_owner') }}
    qualify
        (items = 0 or first_item_at is not null)
        and 2 * sum(items) filter (where not is_shared) over ()
        > (select corpus.live_items from {{ ref('exposure_summary') }} as corpus)
),

logged as (
    select details.*
    from {{ ref('stg_requests') }} as details
    inner join {{ ref('int_event_logs') }} as logs
        on details.source = logs.source and details.surface = logs.surface
    inner join run
        on details.requested_at >= run.history_start and details.requested_at < run.window_end
),

searches as (
    select searches.*
    from {{ ref('stg_searches') }} as searches
    inner join run
        on searches.searched_at >= run.history_start and searches.searched_at < run.window_end
    where
        searches.source not in {{ kinds_with('is_canary') }}
        and searches.source not in (
            select blind_spots.kind from {{ source('audit', 'blind_spots') }} as blind_spots
            where blind_spots.subject = 'empty_searches'
        )
),

has_agents as (
    select
        count(agent) > 0 as by_serves,
        (select count(searches.caller) from searches) > 0 as by_searches
    from logged
    where surface = 'search'
),

probe_searches as (
    select request_id from {{ ref('int_named_probes') }}
    where surface = 'search'
    union all
    select request_id from {{ source('audit', 'probes') }}
    union all
    select request_id from {{ ref('int_canary_calls') }}
    union all
    select request_id from {{ ref('int_week_requests') }}
    where is_probe and surface = 'search'
),

filled as (
    select
        surface,
        request_id
    from {{ ref('int_week_serves') }}
    union
    select
        surface,
        request_id
    from {{ ref('stg_serves') }}
    where is_cut and served_at >= (select run.week_start from run)
),

-- A request whose items were all withheld did find something.
withheld as (
    {{ withheld_by_request(ref('stg_holdouts')) }}
),

calls as (
    select
        requests.surface,
        cast(null as varchar) as searches_source,
        requests.requested_at,
        filled.request_id is null and withheld.request_id is null as is_empty,
        logged.user_id
    from {{ ref('int_week_requests') }} as requests
    left join withheld on requests.request_id = withheld.request_id
    left join filled
        on requests.surface = filled.surface and requests.request_id = filled.request_id
    left join logged
        on
            requests.source = logged.source
            and requests.surface = logged.surface
            and requests.request_id = logged.request_id
            and logged.user_id is not null
    where not requests.is_probe and requests.is_lookup is not true
    union all
    select
        logged.surface,
        null as searches_source,
        logged.requested_at,
        logged.slots = 0 and withheld.request_id is null as is_empty,
        logged.user_id
    from logged
    left join withheld on logged.request_id = withheld.request_id
    left join {{ ref('int_named_probes') }} as named
        on logged.surface = named.surface and logged.request_id = named.request_id
    where
        logged.requested_at < (select run.week_start from run)
        and logged.is_lookup is not true
        and not {{ is_probe('named.request_id is not null', 'logged.agent', logs_agents) }}
        and logged.request_id not in (select request_id from {{ ref('int_canary_echoes') }})
    union all
    select
        'search' as surface,
        searches.source as searches_source,
        searches.searched_at as requested_at,
        searches.result_count = 0 and withheld.request_id is null as is_empty,
        null as user_id
    from searches
    left join withheld on searches.request_id = withheld.request_id
    anti join probe_searches on searches.request_id = probe_searches.request_id
    where
        not {{ is_probe(is_canary, 'searches.caller', logs_callers) }}
),

days as (
    select
        calls.surface,
        calls.searches_source,
        cast(calls.requested_at as date) as day,
        calls.requested_at >= run.week_start as is_in_week,
        count(calls.is_empty) as requests,
        count(*) filter (where calls.is_empty) as empty_requests,
        count(*) filter (where calls.is_empty is null) as uncounted_requests,
        count(calls.is_empty) filter (where newcomers.user_id is not null) as newcomer_requests,
        count(*) filter (where calls.is_empty and newcomers.user_id is not null) as newcomer_empty
    from calls
    left join {{ source('audit', 'owner_aliases') }} as aliases on calls.user_id = aliases.user_id
    left join newcomers
        on
            {{ as_owner('calls.user_id', 'aliases.owner_id') }} = newcomers.user_id
            and calls.requested_at < coalesce(newcomers.settled_at, timestamp 'infinity')
    cross join run
    group by all
),

-- Two logs may hold the same calls, so they are never added. The one that shows most is used.
chosen as (
    select
        surface,
        searches_source
    from days
    where is_in_week and requests > 0
    group by surface, searches_source
    qualify 1 = row_number() over (
        partition by surface
        order by
            sum(empty_requests) desc,
            sum(empty_requests) = 0 and searches_source is not null desc,
            sum(requests) desc,
            searches_source nulls first
    )
)

select
    days.*,
    {{ ratio('days.empty_requests', 'days.requests') }} as empty_share
from days
semi join chosen
    on
        days.surface = chosen.surface
        and days.searches_source is not distinct from chosen.searches_source

{{ config(materialized='view') }}

with sizes as (
    select
        items.item_id,
        items.created_at,
        {{ item_tokens('items') }} as tokens
    from ({{ last_known_items(ref('stg_item_details')) }}) as items
),

results as (
    select
        serves.source,
        serves.surface,
        serves.request_id,
        count(*) as results,
        min(serves.score) as lowest_score,
        max(serves.score) as highest_score,
        arg_min(serves.score, serves.rank) as first_score,
        arg_max(serves.score, serves.rank) as last_score,
        count(serves.score) as scores,
        case when count(sizes.tokens) = count(*) then sum(sizes.tokens) end as tokens,
        bool_or(sizes.created_at > serves.served_at - interval 7 day) as has_recent
    from {{ ref('int_serves') }} as serves
    left join sizes on serves.item_id = sizes.item_id
    where serves.served_at >= {{ signals_begin() }}
    group by all
),

withheld as (
    {{ withheld_by_request(ref('stg_holdouts')) }}
),

requests as (
    select
        requests.*,
        requests.surface = 'brief'
        or count(requests.agent) over (partition by requests.surface) > 0 as logs_agents
    from {{ ref('stg_requests') }} as requests
    semi join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as run on requests.requested_at < run.window_end
    {{ without_canary('requests') }}
    where requests.requested_at >= {{ signals_begin() }} and requests.is_lookup is not true
)

select
    requests.source,
    requests.surface,
    requests.request_id,
    requests.requested_at,
    requests.agent,
    requests.user_id,
    results.* exclude (source, surface, request_id),
    requests.slots = 0 and withheld.request_id is null as is_empty,
    withheld.request_id is not null as is_thinned
from requests
left join results
    on
        requests.source = results.source
        and requests.surface = results.surface
        and requests.request_id = results.request_id
left join withheld on requests.request_id = withheld.request_id
left join {{ ref('int_named_probes') }} as named
    on
        requests.source = named.source
        and requests.surface = named.surface
        and requests.request_id = named.request_id
where not {{ is_probe('named.request_id is not null', 'requests.agent', 'requests.logs_agents') }}

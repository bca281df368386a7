with uses as (
    select
        uses.request_id,
        uses.used_at,
        uses.origin,
        coalesce(hashed.item_id, uses.item_id) as item_id
    from {{ ref('stg_uses') }} as uses
    left join {{ ref('int_hashed_ids') }} as hashed on uses.item_id = hashed.hashed_id
),

requests as (
    select
        requests.surface,
        requests.request_id,
        requests.requested_at,
        this_week.request_id is not null as is_in_week,
        coalesce(
            this_week.is_probe,
            {{ is_probe(
                'named.request_id is not null', 'requests.agent', "requests.surface = 'brief'"
            ) }}
        ) as is_probe
    from {{ ref('stg_requests') }} as requests
    semi join uses on requests.request_id = uses.request_id
    semi join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as audited on requests.requested_at < audited.as_of
    left join {{ ref('int_week_requests') }} as this_week
        on requests.surface = this_week.surface and requests.request_id = this_week.request_id
    left join {{ ref('int_named_probes') }} as named
        on requests.surface = named.surface and requests.request_id = named.request_id
),

served as (
    select distinct
        serves.surface,
        serves.request_id,
        serves.item_id
    from {{ ref('int_serves') }} as serves
    semi join uses on serves.request_id = uses.request_id and serves.item_id = uses.item_id
),

matched as (
    select
        uses.*,
        requests.surface,
        requests.is_in_week,
        requests.is_probe,
        served.item_id is not null as is_served
    from uses
    left join requests on uses.request_id = requests.request_id
    left join served
        on
            requests.surface = served.surface
            and uses.request_id = served.request_id
            and uses.item_id = served.item_id
    -- A brief and a search may share an id. The record is of the one that fits it best.
    qualify 1 = row_number() over (
        partition by uses.request_id, uses.item_id, uses.used_at, uses.origin
        order by
            is_served desc,
            abs(epoch_us(uses.used_at) - epoch_us(requests.requested_at)) asc,
            requests.surface asc
    )
)

select
    matched.surface,
    matched.request_id,
    matched.item_id,
    matched.is_served,
    coalesce(
        matched.is_in_week,
        matched.used_at >= run.week_start and matched.used_at < run.window_end,
        false
    ) as is_in_week,
    bool_and(matched.origin = 'judged') as is_judged
from matched
cross join {{ source('audit', 'run') }} as run
where matched.is_probe is not true
group by all

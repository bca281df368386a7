with run as (
    select * from {{ source('audit', 'run') }}
),

requested as (
    select
        surface,
        count(*) as requests,
        count(*) filter (where is_probe) as probe_requests,
        count(*) filter (where id_origin = 'inferred') as inferred_requests
    from {{ ref('int_week_requests') }}
    where is_lookup is not true
    group by surface
),

-- A week with sessions and no request is a measured zero.
requests as (
    select * from requested
    union all
    select distinct
        logs.surface,
        0 as requests,
        0 as probe_requests,
        0 as inferred_requests
    from {{ ref('int_event_logs') }} as logs
    inner join {{ ref('stg_sessions') }} as sessions on logs.source = sessions.source
    inner join run on sessions.seen_at >= run.week_start and sessions.seen_at < run.window_end
    anti join requested on logs.surface = requested.surface
),

slots as (
    select
        surface,
        count(*) as slots,
        count(*) filter (where not is_probe) as organic_slots
    from {{ ref('int_week_serves') }}
    group by surface
),

last_week as (
    select distinct
        serves.surface,
        serves.item_id
    from {{ ref('int_serves') }} as serves
    inner join run
        on serves.served_at >= run.week_start - interval 7 day and serves.served_at < run.week_start
),

ranked as (
    select
        week_items.*,
        last_week.item_id is not null as was_served_last_week,
        row_number() over (
            partition by week_items.surface, week_items.is_live order by week_items.rank
        ) as live_rank
    from {{ ref('week_items') }} as week_items
    left join last_week
        on week_items.surface = last_week.surface and week_items.item_id = last_week.item_id
),

items as (
    select
        surface,
        count(*) as distinct_items,
        count(*) filter (where is_live) as distinct_live,
        count(*) filter (where organic_slots > 0) as organic_distinct,
        count(*) filter (where request_share = 1) as in_every_request,
        count(*) filter (where was_served_last_week) as served_last_week,
        sum(slots) filter (where rank <= 10) as top10_slots,
        sum(slots) filter (where rank <= 20) as top20_slots,
        sum(rank * slots) as rank_weighted_slots,
        sum(slots) filter (where is_live) as live_slots,
        sum(live_rank * slots) filter (where is_live) as rank_weighted_live_slots
    from ranked
    group by surface
),

minutes as (
    select
        surface,
        coalesce(sum(requests) filter (where is_fixed), 0) as fixed_minute_requests
    from {{ ref('requests_by_minute') }}
    group by surface
    having count(is_fixed) > 0
),

joined as (
    select
        requests.*,
        items.* exclude (surface),
        slots.* exclude (surface),
        minutes.fixed_minute_requests,
        surfaces.live_items,
        run.has_probe_rule or requests.probe_requests > 0 as knows_probes,
        -- A partial week is compared with no other, and last week must be on record from day one.
        not run.is_partial
        and surfaces.observed_since < run.week_start - interval 6 day
        and requests.surface in (select last_week.surface from last_week) as has_last_week
    from requests
    inner join {{ ref('surface_summary') }} as surfaces on requests.surface = surfaces.surface
    left join slots on requests.surface = slots.surface
    left join items on requests.surface = items.surface
    left join minutes on requests.surface = minutes.surface
    cross join run
)

select
    joined.surface,
    joined.requests,
    joined.inferred_requests,
    coalesce(slots, 0) as slots,
    coalesce(distinct_items, 0) as distinct_items,
    coalesce(in_every_request, 0) as in_every_request,
    case when joined.live_items is not null then coalesce(distinct_live, 0) end as distinct_live,
    {{ ratio('top10_slots', 'joined.slots') }} as top10_share,
    {{ ratio('top20_slots', 'joined.slots') }} as top20_share,
    {{ gini('rank_weighted_slots', 'joined.slots', 'joined.distinct_items') }} as gini_served,
    {{ gini('rank_weighted_live_slots', 'live_slots', 'live_items') }} as gini_corpus,
    case when joined.knows_probes then probe_requests end as probe_requests,
    case when joined.knows_probes then joined.requests - probe_requests end as organic_requests,
    case when joined.knows_probes then coalesce(organic_slots, 0) end as organic_slots,
    case when joined.knows_probes then coalesce(organic_distinct, 0) end as organic_distinct,
    case
        when joined.has_last_week then {{ ratio('served_last_week', 'joined.distinct_items') }}
    end as last_week_overlap,
    {{ ratio('fixed_minute_requests', 'requests') }} as fixed_minute_share
from joined

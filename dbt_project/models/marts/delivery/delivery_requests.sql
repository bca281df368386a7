with run as (
    select * from {{ source('audit', 'run') }}
),

records as (
    select
        request_id,
        min(delivered_at) as delivered_at,
        min(agent) as agent
    from {{ ref('stg_deliveries') }}
    group by request_id
),

-- Over every week, so that a response just past the week's edge still finds its request.
matched as (
    select
        records.*,
        min(requests.requested_at) as requested_at
    from records
    left join {{ ref('stg_requests') }} as requests on records.request_id = requests.request_id
    group by all
),

span as (
    select
        min(coalesce(requested_at, delivered_at)) as first_at,
        max(coalesce(requested_at, delivered_at)) as last_at,
        count(requested_at) > 0 as shares_ids
    from matched
),

-- Where the log has no ids, a response that matches nothing may well have been logged.
without_ids as (
    select max(requested_at) + interval 1 minute as ends_at
    from {{ ref('int_week_requests') }}
    where surface = 'brief' and id_origin <> 'logged'
),

delivered_surfaces as (
    select distinct requests.surface
    from {{ ref('stg_requests') }} as requests
    semi join records on requests.request_id = records.request_id
),

requests as (
    select
        week_requests.request_id,
        week_requests.requested_at,
        week_requests.agent,
        true as is_logged,
        records.request_id is not null as has_record,
        -- It logs what the store returned, which the application is free to cut.
        coalesce(week_requests.source in {{ kinds_with('wraps_store') }}, false) as may_cut
    from {{ ref('int_week_requests') }} as week_requests
    semi join delivered_surfaces on week_requests.surface = delivered_surfaces.surface
    inner join span on week_requests.requested_at between span.first_at and span.last_at
    left join records on week_requests.request_id = records.request_id
    where week_requests.id_origin = 'logged' and (has_record or not may_cut)
    union all
    select
        matched.request_id,
        matched.delivered_at as requested_at,
        matched.agent,
        false as is_logged,
        true as has_record,
        false as may_cut
    from matched
    inner join
        run
        on matched.delivered_at >= run.week_start and matched.delivered_at < run.window_end
    inner join without_ids on coalesce(matched.delivered_at > without_ids.ends_at, true)
    inner join span on span.shares_ids
    where matched.requested_at is null
),

-- From the whole log: as-of may cut a request's rows, and its response is not cut.
logged as (
    select distinct
        serves.request_id,
        serves.item_id
    from {{ ref('stg_serves') }} as serves
    semi join requests on serves.request_id = requests.request_id
    where serves.served_at >= (select run.week_start from run)
),

delivered as (
    select distinct
        deliveries.request_id,
        deliveries.item_id
    from {{ ref('stg_deliveries') }} as deliveries
    semi join requests on deliveries.request_id = requests.request_id
    where deliveries.item_id is not null
),

compared as (
    select
        coalesce(logged.request_id, delivered.request_id) as request_id,
        count(logged.item_id) as logged_slots,
        count(delivered.item_id) as delivered_slots,
        list_sort(list(logged.item_id) filter (where delivered.item_id is null)) as dropped_ids,
        list_sort(list(delivered.item_id) filter (where logged.item_id is null)) as unlogged_ids
    from logged
    full join delivered
        on logged.request_id = delivered.request_id and logged.item_id = delivered.item_id
    group by all
)

select
    requests.* exclude (may_cut),
    coalesce(compared.logged_slots, 0) as logged_slots,
    coalesce(compared.delivered_slots, 0) as delivered_slots,
    coalesce(len(compared.dropped_ids), 0) as dropped_slots,
    coalesce(len(compared.unlogged_ids), 0) as unlogged_slots,
    array_to_string(compared.dropped_ids, ', ') as dropped_ids,
    array_to_string(compared.unlogged_ids, ', ') as unlogged_ids,
    if(requests.may_cut, 0, dropped_slots) + unlogged_slots as mismatched_slots
from requests
left join compared on requests.request_id = compared.request_id

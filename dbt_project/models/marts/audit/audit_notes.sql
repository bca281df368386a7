with run as (
    select * from {{ source('audit', 'run') }}
),

later_items as (
    select count(*) as items
    from {{ ref('int_live_items') }} as items
    inner join run on items.created_at > run.as_of
),

undated_deliveries as (
    select count(distinct deliveries.request_id) as responses
    from {{ ref('stg_deliveries') }} as deliveries
    anti join {{ ref('stg_requests') }} as requests on deliveries.request_id = requests.request_id
    where deliveries.delivered_at is null
)

select
    'The snapshot is later than as-of: it holds items created after that instant ('
    || format('{:,}', items) || '), and they count as live.' as note
from later_items
where items > 0
union all
select
    'The ' || surfaces.surface || ' log begins at ' || {{ instant_text('surfaces.observed_since') }}
    || ', so it covers only part of this week.' as note
from {{ ref('int_surfaces') }} as surfaces
inner join run
    on
        surfaces.observed_since >= run.week_start + interval 1 day
        and surfaces.observed_since < run.window_end
union all
select
    'Delivery records with no time that match no logged request (' || format('{:,}', responses)
    || ') belong to no week, and are not counted.' as note
from undated_deliveries
where responses > 0
union all
select distinct
    'A file of the ' || ledger.source || ' source is not UTF-8, and was read as '
    || ledger.guessed_encoding || ', which is a guess. Set encoding on the source.' as note
from {{ source('audit', 'ledger') }} as ledger
inner join run on ledger.load_id in (run.load_id, run.snapshot_id)
where ledger.guessed_encoding is not null
union all
select note
from (
    select distinct reason as note
    from {{ ref('archive_gaps') }}
    where is_in_week and cause <> 'rejected'
    order by note
    limit 5
) as gaps

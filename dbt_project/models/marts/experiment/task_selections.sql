-- It has a row for most slots of the week, and only `power` reads it.
{{ config(materialized='view', tags='internal') }}

with logged as (
    select
        surface,
        request_id,
        requested_at,
        session_id,
        {{ unit_id('session_id', 'request_id') }} as task
    from {{ ref('stg_requests') }}
),

earlier as (
    select task from logged
    where requested_at < (select run.week_start from {{ source('audit', 'run') }} as run)
),

-- A task is drawn once, so one that began in an earlier week adds nothing.
requests as (
    select logged.* from logged
    semi join {{ ref('int_week_requests') }} as of_week
        on
            logged.surface = of_week.surface
            and logged.request_id = of_week.request_id
            and not of_week.is_probe
    anti join earlier on logged.task = earlier.task
),

selected as (
    select
        requests.task,
        requests.session_id,
        serves.item_id,
        cast(null as double) as holdout_rate
    from requests
    inner join {{ ref('int_week_serves') }} as serves
        on requests.surface = serves.surface and requests.request_id = serves.request_id
    union all
    select
        requests.task,
        requests.session_id,
        holdouts.item_id,
        holdouts.holdout_rate
    from requests
    inner join {{ ref('stg_holdouts') }} as holdouts on requests.request_id = holdouts.request_id
)

select
    task,
    session_id,
    item_id,
    max(holdout_rate) filter (where holdout_rate > 0 and holdout_rate < 1) as holdout_rate
from selected
group by all

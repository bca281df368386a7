with outcomes as (
    select distinct
        session_id,
        request_id
    from {{ ref('int_outcomes') }}
),

requests as (
    select requests.*
    from {{ ref('stg_requests') }} as requests
    semi join {{ ref('int_event_logs') }} as logs
        on requests.source = logs.source and requests.surface = logs.surface
    inner join {{ source('audit', 'run') }} as run on requests.requested_at < run.as_of
),

by_request as (
    select
        outcomes.*,
        requests.surface,
        requests.request_id as logged_id
    from outcomes
    inner join requests on outcomes.request_id = requests.request_id
    -- Two sessions may number their requests alike.
    where coalesce(outcomes.session_id = requests.session_id, true)
),

by_session as (
    select
        outcomes.*,
        requests.surface,
        requests.request_id as logged_id
    from outcomes
    anti join by_request
        on
            outcomes.request_id = by_request.request_id
            and outcomes.session_id = by_request.session_id
    inner join requests on outcomes.session_id = requests.session_id
)

select * from by_request
union
select * from by_session

with sizes as (
    select
        request_id,
        count(*) as size
    from {{ ref('int_week_serves') }}
    where
        surface = 'brief'
        and (select policy.has_salience from {{ source('audit', 'policy') }} as policy)
    group by request_id
),

by_size as (
    select
        requests.surface,
        requests.agent,
        requests.scope,
        sizes.size,
        count(*) as requests,
        count(*) filter (where not requests.is_probe) as organic
    from {{ ref('int_week_requests') }} as requests
    left join sizes on requests.request_id = sizes.request_id and requests.surface = 'brief'
    group by all
)

select
    surface,
    agent,
    scope,
    cast(sum(requests) as bigint) as requests,
    cast(sum(organic) as bigint) as organic_requests,
    arg_max(size, (organic, size)) as usual_size
from by_size
group by all

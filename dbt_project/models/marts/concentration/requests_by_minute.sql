{% set fewest_requests = 60 %}

with minutes as (
    select
        surface,
        minute(requested_at) as minute_of_hour,
        count(*) as requests,
        count(distinct date_trunc('hour', requested_at)) as hours
    from {{ ref('int_week_requests') }}
    where is_lookup is not true
    group by all
),

totals as (
    select
        *,
        sum(requests) over (partition by surface) as all_requests
    from minutes
)

select
    surface,
    minute_of_hour,
    requests,
    hours,
    requests / all_requests as request_share,
    -- Three times an even spread, in enough separate hours that chance or one burst is unlikely.
    case
        when
            all_requests >= {{ fewest_requests }}
            then requests * 60 >= 3 * all_requests and hours >= 8
    end as is_fixed
from totals

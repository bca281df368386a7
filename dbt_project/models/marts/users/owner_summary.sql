{% set unjudged = ['no_user', 'unknown_item', 'moved', 'alias', 'other_scheme'] %}

with slots as (
    select
        count(distinct user_id) as users,
        count(*) filter (where user_id is null) > 0 as has_anonymous_requests,
        count(distinct surface || request_id) filter (where verdict = 'cross') as cross_requests,
        {% for verdict in ['own', 'cross'] + unjudged %}
            cast(coalesce(sum(slots) filter (where verdict = '{{ verdict }}'), 0) as bigint)
                as {{ verdict }}_slots,
        {% endfor %}
        {{ unjudged | join('_slots + ') }}_slots as unjudged_slots
    from {{ ref('user_slots') }}
),

owners as (
    select
        count(*) filter (where items > 0) as owners,
        count(*) filter (where items > 0 and exposed = 0) as never_served,
        count(*) filter (where requests > 0 and empty_requests = requests) as only_empty,
        count(requests) > 0 as has_requests
    from {{ ref('exposure_by_owner') }}
    where not is_shared
)

select
    owners.owners,
    owners.never_served,
    case when owners.has_requests then owners.only_empty end as only_empty,
    slots.*
from slots
cross join owners

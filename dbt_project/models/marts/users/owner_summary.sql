with owners as (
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
from {{ ref('slot_verdicts') }} as slots
cross join owners

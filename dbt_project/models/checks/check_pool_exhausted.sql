select
    eligible,
    never_served,
    unserved_outside,
    unserved_above_floor_outside,
    -- An exhausted pool is not a problem once the whole corpus has been served.
    {{ ratio('eligible - never_served', 'eligible') }} as served_share,
    case
        when unserved_outside = 0 then 0
        when eligible = 0 then 1
        else served_share
    end as exhaustion
from {{ ref('pool_summary') }}
where never_served is not null

select
    request_id,
    requested_at,
    agent,
    mode,
    dose,
    arm_served,
    control_ids,
    treated_ids
from {{ source('archive', 'shadow') }}

select distinct
    source,
    surface,
    request_id
from {{ ref('stg_requests') }}
where
    is_marked_probe
    or request_id in (select probes.request_id from {{ source('audit', 'probes') }} as probes)

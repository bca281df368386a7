with compared as (
    select * from {{ ref('delivery_requests') }}
),

-- Records of briefs say nothing of searches, so the share is over the surfaces that they cover.
covered_surfaces as (
    select distinct week_requests.surface
    from {{ ref('int_week_requests') }} as week_requests
    semi join compared on week_requests.request_id = compared.request_id
),

logged as (
    select count(*) as requests
    from {{ ref('int_week_requests') }} as week_requests
    semi join covered_surfaces on week_requests.surface = covered_surfaces.surface
)

select
    logged.requests as logged_requests,
    count(*) as compared_requests,
    cast(sum(compared.dropped_slots) as bigint) as dropped,
    cast(sum(compared.unlogged_slots) as bigint) as unlogged,
    count(*) filter (where compared.mismatched_slots > 0) as mismatched_requests,
    count(*) filter (where not compared.has_record) as unrecorded_requests,
    count(*) filter (where compared.is_logged and compared.has_record) as verified_requests,
    {{ ratio('verified_requests', 'logged.requests') }} as verified_share
from compared
cross join logged
group by logged.requests

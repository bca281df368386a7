{% set grace_minutes = 5 %}

-- The grace period covers the time between a snapshot's as-of and the moment that it was read.
select
    serves.item_id,
    known.path,
    known.gone_at,
    count(*) as slots,
    max(serves.requested_at) as last_served_at
from {{ ref('int_week_serves') }} as serves
inner join {{ ref('int_known_items') }} as known on serves.item_id = known.item_id
where
    known.gone_at is not null
    and serves.requested_at
    > coalesce(known.deleted_at, known.gone_at) + interval {{ grace_minutes }} minute
group by all

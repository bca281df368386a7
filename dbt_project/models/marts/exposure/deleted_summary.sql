with ledgers as (
    select count(*) > 0 as keeps_deleted
    from {{ source('audit', 'observations') }}
    -- A copy of such a store is an export of its live items.
    where
        source in {{ kinds_with('keeps_tombstones') }}
        and evidence = 'snapshot' and is_copy is not true
),

tombstones as (
    select count(*) as items from {{ ref('int_tombstones') }}
)

-- In other stores, finding no tombstone may only mean that they keep none.
select case when ledgers.keeps_deleted or tombstones.items > 0 then tombstones.items end as items
from tombstones
cross join ledgers

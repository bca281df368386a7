with pool as (
    select
        count(*) as eligible,
        count(*) filter (where is_never_served) as never_served
    from {{ ref('pool_items') }}
),

outside as (
    select
        count(*) filter (where not items.in_brief) as unserved,
        count(*) filter (where not items.in_brief and items.is_above_floor) as unserved_above_floor
    from {{ ref('item_exposure') }} as items
    anti join {{ ref('pool_items') }} as pool_items on items.item_id = pool_items.item_id
),

brief as (
    select * from {{ ref('surface_summary') }}
    where surface = 'brief'
)

select
    pool.eligible,
    brief.live_items,
    {{ ratio('pool.eligible', 'brief.live_items') }} as share,
    case when brief.slots is not null then pool.never_served end as never_served,
    case when brief.slots is not null then outside.unserved end as unserved_outside,
    case
        when brief.slots is not null then outside.unserved_above_floor
    end as unserved_above_floor_outside
from pool
cross join outside
inner join brief on brief.live_items > 0
inner join {{ source('audit', 'policy') }} as policy on policy.has_coverage

with parts as (
    select
        surface,
        agent,
        item_id,
        slots,
        first_served_at,
        last_served_at
    from {{ ref('int_earlier_serves') }}
    union all
    select
        serves.surface,
        serves.agent,
        serves.item_id,
        count(*) as slots,
        min(serves.served_at) as first_served_at,
        max(serves.served_at) as last_served_at
    from {{ ref('int_serves') }} as serves
    inner join {{ source('audit', 'run') }} as run on serves.served_at >= run.week_start
    group by all
)

-- No join to the corpus: it would lose the items that were served and then deleted.
select
    surface,
    agent,
    item_id,
    cast(sum(slots) as bigint) as slots,
    min(first_served_at) as first_served_at,
    max(last_served_at) as last_served_at
from parts
group by all

{% set points = 200 %}

with members as (
    select
        surface,
        'served' as universe,
        rank,
        slots,
        count(*) over (partition by surface) as population
    from {{ ref('week_items') }}
    union all
    select
        week_items.surface,
        'corpus' as universe,
        week_items.rank,
        week_items.slots,
        surfaces.live_items as population
    from {{ ref('week_items') }} as week_items
    inner join {{ ref('surface_summary') }} as surfaces on week_items.surface = surfaces.surface
    where week_items.is_live
),

-- From the least served upwards. Live items with no slot lie before the first member.
cumulative as (
    select
        surface,
        universe,
        population,
        count(*) over whole as members,
        row_number() over upwards as member_number,
        sum(slots) over upwards / sum(slots) over whole as slot_share
    from members
    window
        whole as (partition by surface, universe),
        upwards as (partition by surface, universe order by rank desc)
),

curve as (
    select
        surface,
        universe,
        (population - members + member_number) / population as item_share,
        slot_share
    from cumulative
    -- Downsampled evenly, but the top keeps every point, since the curve bends there.
    where members - member_number < 20 or member_number % (1 + members // {{ points }}) = 0
)

select * from curve
union
select
    surface,
    universe,
    unnest([0, (population - members) / population]) as item_share,
    cast(0 as double) as slot_share
from cumulative
where member_number = 1

{% set fewest_slots = 3 %}
{% set chance = 0.05 %}

with uses as (
    select * from {{ ref('int_uses') }}
),

records as (
    select distinct
        surface,
        request_id,
        is_in_week
    from uses
    where surface is not null
),

slots as (
    select
        serves.surface,
        serves.item_id,
        count(*) as recorded_slots,
        count(uses.item_id) as used_slots,
        count(*) filter (where records.is_in_week) as week_recorded_slots,
        count(uses.item_id) filter (where records.is_in_week) as week_used_slots,
        count(*) filter (where records.is_in_week and uses.is_judged) as week_judged_slots,
        max(serves.served_at) filter (where uses.item_id is not null) as last_used_at
    from {{ ref('int_serves') }} as serves
    inner join records
        on serves.surface = records.surface and serves.request_id = records.request_id
    left join uses
        on
            serves.surface = uses.surface
            and serves.request_id = uses.request_id
            and serves.item_id = uses.item_id
    group by all
),

items as (
    select
        slots.item_id,
        min(costs.path) as path,
        {% for name in ['recorded', 'used', 'week_recorded', 'week_used', 'week_judged'] %}
            cast(sum(slots.{{ name }}_slots) as bigint) as {{ name }}_slots,
        {% endfor %}
        max(slots.last_used_at) as last_used_at,
        sum(slots.week_recorded_slots * costs.tokens_each) as week_tokens,
        sum((slots.week_recorded_slots - slots.week_used_slots) * costs.tokens_each)
            as week_unused_tokens,
        bool_or(costs.is_estimated) as is_estimated
    from slots
    left join {{ ref('week_item_costs') }} as costs
        on slots.surface = costs.surface and slots.item_id = costs.item_id
    group by slots.item_id
),

ever as (
    select distinct item_id from uses
),

totals as (
    select {{ ratio('sum(used_slots)', 'sum(recorded_slots)') }} as used_share from items
)

select
    items.*,
    live.kind,
    live.owner_id as owner,
    -- An agent may use an item in a later request than the one that served it.
    ever.item_id is null as is_never_used,
    is_never_used
    and items.recorded_slots >= {{ fewest_slots }}
    -- The chance of no use in so many slots, at the rate at which all slots are used.
    and pow(1 - totals.used_share, items.recorded_slots) <= {{ chance }} as is_passed_over
from items
cross join totals
left join {{ ref('int_live_item_details') }} as live on items.item_id = live.item_id
left join ever on items.item_id = ever.item_id

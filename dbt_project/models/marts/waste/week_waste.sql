{% set changes = ref('stg_item_details') %}

with surfaces as (
    select distinct surface from {{ ref('int_week_requests') }}
),

totals as (
    select
        surfaces.surface,
        {% for name in ['', 'duplicate_', 'superseded_', 'expired_', 'undated_'] %}
            cast(coalesce(sum(costs.{{ name }}slots), 0) as bigint) as {{ name }}slots,
        {% endfor %}
        cast(coalesce(sum(costs.slots) filter (where costs.has_content), 0) as bigint)
            as compared_slots,
        cast(coalesce(sum(costs.slots) filter (where costs.tokens is not null), 0) as bigint)
            as sized_slots,
        count(*) filter (where costs.duplicate_slots > 0) as repeating_items,
        coalesce(bool_or(costs.is_estimated and costs.tokens is not null), false) as is_estimated,
        cast(round(sum(costs.tokens)) as bigint) as tokens,
        {{ ratio('sum(costs.tokens) filter (where costs.rank <= 10)', 'sum(costs.tokens)') }}
            as top10_share,
        sum(cast(costs.is_heavy as integer) * costs.token_share) as heavy_share
    from surfaces
    left join {{ ref('week_item_costs') }} as costs on surfaces.surface = costs.surface
    group by surfaces.surface
)

select
    * replace (
        case when compared_slots > 0 or slots = 0 then duplicate_slots end as duplicate_slots,
        case
            when {{ has_marks('supersession', changes) }} then superseded_slots
        end as superseded_slots,
        case when {{ has_marks('expiry', changes) }} then expired_slots end as expired_slots,
        case when slots = 0 then 0 else tokens end as tokens
    )
from totals

with surfaces as (
    select distinct surface from {{ ref('int_week_requests') }}
)

select
    surfaces.surface,
    {% for name in ['', 'duplicate_', 'superseded_', 'expired_', 'undated_'] %}
        cast(coalesce(sum(costs.{{ name }}slots), 0) as bigint) as {{ name }}slots,
    {% endfor %}
    cast(coalesce(sum(costs.slots) filter (where costs.has_content), 0) as bigint)
        as compared_slots,
    cast(coalesce(sum(costs.slots) filter (where costs.tokens is not null), 0) as bigint)
        as sized_slots,
    coalesce(bool_or(costs.is_estimated and costs.tokens is not null), false) as is_estimated,
    cast(
        case when count(costs.slots) = 0 then 0 else round(sum(costs.tokens)) end as bigint
    ) as tokens,
    {{ ratio('sum(costs.tokens) filter (where costs.rank <= 10)', 'sum(costs.tokens)') }}
        as top10_share,
    count(*) filter (where costs.is_heavy) as heavy_items,
    sum(cast(costs.is_heavy as integer) * coalesce(costs.token_share, 0)) as heavy_share
from surfaces
left join {{ ref('week_item_costs') }} as costs on surfaces.surface = costs.surface
group by surfaces.surface

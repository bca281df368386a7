with corpus as (
    select
        surfaces.surface,
        case when matches.is_mismatched then null else surfaces.live_items end as live_items
    from {{ ref('surface_summary') }} as surfaces
    left join {{ ref('served_id_match') }} as matches on surfaces.surface = matches.surface
)

select
    totals.surface,
    totals.agent,
    cast(sum(totals.slots) as bigint) as slots,
    count(*) as distinct_items,
    case when corpus.live_items is not null then count(items.item_id) end as distinct_live,
    {{ ratio('count(items.item_id)', 'corpus.live_items') }} as coverage
from {{ ref('int_serve_totals') }} as totals
left join {{ ref('int_live_items') }} as items on totals.item_id = items.item_id
inner join corpus on totals.surface = corpus.surface
group by totals.surface, totals.agent, corpus.live_items

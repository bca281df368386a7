with corpus as (
    select max(live_items) as live_items from {{ ref('surface_summary') }}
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
cross join corpus
group by totals.surface, totals.agent, corpus.live_items

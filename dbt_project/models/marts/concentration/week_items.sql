with totals as (
    select
        surface,
        count(*) as requests,
        count(*) filter (where not is_probe) as organic_requests
    from {{ ref('int_week_requests') }}
    group by surface
)

select
    served.*,
    items.path,
    items.kind,
    items.title,
    row_number() over (
        partition by served.surface order by served.slots desc, {{ id_order('served.item_id') }} asc
    ) as rank,
    served.slots / sum(served.slots) over (partition by served.surface) as slot_share,
    {{ ratio('served.requests', 'totals.requests') }} as request_share,
    {{ ratio('served.organic_requests', 'totals.organic_requests') }} as organic_request_share,
    case when run.snapshot_id is not null then items.item_id is not null end as is_live,
    date_diff('day', items.last_accessed_at, run.as_of) as days_since_last_access
from {{ ref('int_week_items') }} as served
inner join totals on served.surface = totals.surface
left join {{ ref('int_live_items') }} as items on served.item_id = items.item_id
cross join {{ source('audit', 'run') }} as run

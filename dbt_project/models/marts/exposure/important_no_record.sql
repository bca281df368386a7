{{ config(materialized='view') }}

with measurable as (
    select basis from {{ ref('exposure_evidence') }}
    where evidence_id = 'exposure.unreached' and basis <> 'not_measurable'
)

select
    items.item_id,
    items.path,
    items.kind,
    items.title,
    items.importance,
    items.pain,
    items.created_at,
    {{ days_between('items.created_at', 'run.as_of') }} as days_stored
from {{ ref('item_exposure') }} as items
cross join {{ source('audit', 'run') }} as run
-- With ids that do not match the log's, every item would seem to have no record.
where items.is_above_floor and not items.is_exposed and exists (select 1 from measurable)
order by items.importance desc nulls last, items.pain desc nulls last, items.item_id asc

with changes as (
    {{ up_to_snapshot(ref('stg_item_changes'), ['item_id']) }}
)

select changes.item_id
from changes
inner join {{ source('audit', 'run') }} as run on changes.deleted_at <= run.as_of
where changes.is_current

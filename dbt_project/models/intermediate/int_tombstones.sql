with latest as (
    select
        changes.item_id,
        changes.change,
        changes.deleted_at,
        run.as_of
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    where changes.item_id in (
        select marked.item_id from {{ ref('stg_item_changes') }} as marked
        where marked.deleted_at is not null
    )
    qualify changes.snapshot_id = max(changes.snapshot_id) over (partition by changes.item_id)
)

select item_id
from latest
where change <> 'removed' and deleted_at <= as_of

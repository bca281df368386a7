with marked as (
    select item_id from {{ ref('stg_item_changes') }}
    where deleted_at is not null
),

latest as (
    select
        changes.item_id,
        changes.change,
        changes.deleted_at,
        run.as_of
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    semi join marked on changes.item_id = marked.item_id
    qualify changes.snapshot_id = max(changes.snapshot_id) over (partition by changes.item_id)
)

select item_id
from latest
where change <> 'removed' and deleted_at <= as_of

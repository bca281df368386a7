select
    changes.item_id,
    arg_max(changes.path, changes.snapshot_id) as path,
    arg_max(changes.content_hash, changes.snapshot_id) as content_hash,
    -- Without a time of deletion, use its upper bound: the first snapshot that lacks the item.
    arg_max_null(
        case
            when changes.change = 'removed' or changes.is_deletion_undated then loads.as_of
            else changes.deleted_at
        end,
        changes.snapshot_id
    ) as gone_at,
    min(changes.deleted_at) filter (where changes.is_deletion_undated is not true) as deleted_at
from {{ ref('stg_item_changes') }} as changes
inner join {{ source('audit', 'loads') }} as loads on changes.snapshot_id = loads.load_id
inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
semi join {{ ref('int_item_records') }} as records on changes.item_id = records.item_id
group by changes.item_id

with changes as (
    select stg_item_changes.*
    from {{ ref('stg_item_changes') }} as stg_item_changes
    inner join {{ source('audit', 'run') }} as run
        on stg_item_changes.snapshot_id <= run.snapshot_id
),

latest as (
    select
        item_id,
        max(snapshot_id) as snapshot_id
    from changes
    group by item_id
)

select changes.* exclude (snapshot_id, change, deleted_at, one_liner)
from changes
inner join latest
    on changes.item_id = latest.item_id and changes.snapshot_id = latest.snapshot_id
cross join {{ source('audit', 'run') }} as run
where
    changes.change <> 'removed'
    and (changes.deleted_at is null or changes.deleted_at > run.as_of)

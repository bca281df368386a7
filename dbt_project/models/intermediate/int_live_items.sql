with changes as not materialized (
    select stg_item_changes.*
    from {{ ref('stg_item_changes') }} as stg_item_changes
    inner join {{ source('audit', 'run') }} as run
        on stg_item_changes.snapshot_id <= run.snapshot_id
),

-- Most items never change, so only the rows that replace another are grouped.
replaced as (
    select
        item_id,
        max(snapshot_id) as snapshot_id
    from changes
    where snapshot_id > (select min(every.snapshot_id) from {{ ref('stg_item_changes') }} as every)
    group by item_id
)

select changes.* exclude (snapshot_id, change, deleted_at, one_liner)
from changes
anti join replaced
    on changes.item_id = replaced.item_id and changes.snapshot_id < replaced.snapshot_id
cross join {{ source('audit', 'run') }} as run
where
    changes.change <> 'removed'
    and (changes.deleted_at is null or changes.deleted_at > run.as_of)

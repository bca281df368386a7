{{ config(materialized='view') }}

with changes as (
    {{ up_to_snapshot(ref('stg_item_details'), ['item_id']) }}
)

select changes.* exclude (snapshot_id, change, is_current, deleted_at)
from changes
cross join {{ source('audit', 'run') }} as run
where changes.is_current and (changes.deleted_at is null or changes.deleted_at > run.as_of)

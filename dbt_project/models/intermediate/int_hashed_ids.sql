with seen as (
    select distinct true as has_hashed_ids
    from {{ source('audit', 'observations') }}
    where source in {{ kinds_with('hashes_ids') }}
),

files as (
    select
        changes.item_id,
        min(changes.snapshot_id) as first_snapshot_id,
        max(changes.snapshot_id) as last_snapshot_id,
        arg_max(changes.change, changes.snapshot_id) <> 'removed' as is_live,
        arg_max(changes.content_hash, changes.snapshot_id) filter (where changes.size > 0)
            as last_hash,
        arg_min(changes.content_hash, changes.snapshot_id) as first_hash,
        count(changes.role) > 0 as has_role
    from {{ ref('stg_item_details') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    where changes.source in {{ kinds_with('moves_files') }}
    group by changes.item_id
),

served as (
    select
        serves.item_id,
        min(serves.served_at) as first_served_at,
        max(serves.served_at) as last_served_at
    from {{ ref('stg_serves') }} as serves
    inner join {{ source('audit', 'run') }} as run on serves.served_at < run.as_of
    where serves.source in {{ kinds_with('moves_files') }}
    group by serves.item_id
),

paths as (
    select
        files.* exclude (item_id),
        served.* exclude (item_id),
        coalesce(files.item_id, served.item_id) as path,
        split_part(path, '/', 1) as top_folder,
        split_part(path, '/', -1) as file_name,
        regexp_extract(path, '^.*/') as folder
    from files
    full join served on files.item_id = served.item_id
    where files.has_role is not true
),

-- Another file may be the same one if it has its name, or began with its text when it went.
successors as (
    select
        gone.path as gone_path,
        moved.path as moved_path
    from paths as gone
    inner join paths as moved
        on gone.top_folder = moved.top_folder and gone.file_name = moved.file_name
    where
        gone.is_live is not true
        and (starts_with(moved.folder, gone.folder) or contains(lower(moved.folder), '/archive'))
    union distinct
    select
        gone.path as gone_path,
        moved.path as moved_path
    from paths as gone
    inner join paths as moved
        on
            gone.top_folder = moved.top_folder
            and gone.last_hash = moved.first_hash
            and gone.last_snapshot_id = moved.first_snapshot_id
    where not gone.is_live
)

-- A served document that has no id is known by the hash of its content.
select
    'sha256:' || items.content_hash as hashed_id,
    min(items.item_id) as item_id
from {{ ref('int_live_items') }} as items
inner join seen on seen.has_hashed_ids
group by all
union all
-- A file that is gone was moved if it has just one successor, and they were never seen together.
select
    gone.path as hashed_id,
    min(moved.path) as item_id
from successors
inner join paths as gone on successors.gone_path = gone.path
inner join paths as moved on successors.moved_path = moved.path
where
    moved.is_live
    and coalesce(moved.first_snapshot_id >= gone.last_snapshot_id, true)
    and coalesce(moved.first_served_at > gone.last_served_at, true)
group by gone.path
having count(*) = 1

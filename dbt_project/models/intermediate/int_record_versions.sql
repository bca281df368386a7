with changes as (
    select
        items.*,
        items.snapshot_id = max(items.snapshot_id) over (partition by items.item_id) as is_live
    from {{ ref('stg_item_attributes') }} as items
    inner join {{ source('audit', 'run') }} as run on items.snapshot_id <= run.snapshot_id
    where items.source in {{ kinds_with('is_record_store') }}
)

select
    item_id,
    snapshot_id as load_id,
    is_live,
    kind,
    size,
    name,
    title,
    {{ attribute('missing') }} as missing,
    {{ attribute('token') }} as token,
    {{ attribute('id') }} as declared_id,
    {{ attribute('name') }} as name_key,
    {{ attribute('twin') }} as twin_id,
    {{ attribute('similarity', 'double') }} as similarity,
    {{ attribute('known_as', 'varchar[]') }} as known_as,
    {{ attribute('nearest_to', 'struct(origin varchar, target varchar, alike double)[]') }}
        as nearest_to
from changes
where change <> 'removed'

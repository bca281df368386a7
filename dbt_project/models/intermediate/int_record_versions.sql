with changes as (
    select
        items.*,
        items.load_id = max(items.load_id) over (partition by items.item_id) as is_live
    from {{ source('archive', 'items') }} as items
    inner join {{ source('audit', 'run') }} as run on items.load_id <= run.snapshot_id
    where items.source in ('markdown', 'claude-code')
)

select
    item_id,
    load_id,
    is_live,
    kind,
    size,
    name,
    coalesce(title, name) as title,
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

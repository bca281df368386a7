with changes as (
    {{ up_to_snapshot(ref('stg_item_details'), ['item_id']) }}
)

select
    item_id,
    snapshot_id as load_id,
    is_current as is_live,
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
    -- Unlike a cast, this takes the entries of older snapshots, which lack a field.
    from_json(
        json_extract(attributes, 'nearest_to'),
        '[{"origin": "varchar", "target": "varchar", "alike": "double", "is_misspelt": "boolean"}]'
    ) as nearest_to,
    coalesce({{ attribute('has_no_index', 'boolean') }}, false) as has_no_index
from changes
where change <> 'removed' and source in {{ kinds_with('is_record_store') }}

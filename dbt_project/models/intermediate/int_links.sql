with changes as (
    {{ up_to_snapshot(ref('stg_link_changes'), ['from_item_id', 'target', 'kind']) }}
)

select
    from_item_id,
    target,
    kind,
    min(source) filter (where is_current) as source,
    min(to_item_id) filter (where is_current) as to_item_id,
    arg_max(to_item_id, snapshot_id) as last_item_id
from changes
group by from_item_id, target, kind
having bool_or(is_current)

select
    links.from_item_id,
    links.target,
    links.kind,
    arg_max(links.source, links.snapshot_id) as source,
    arg_max_null(links.to_item_id, links.snapshot_id) as to_item_id,
    arg_max(links.to_item_id, links.snapshot_id) as last_item_id
from {{ ref('stg_link_changes') }} as links
inner join {{ source('audit', 'run') }} as run on links.snapshot_id <= run.snapshot_id
group by links.from_item_id, links.target, links.kind
having arg_max(links.change, links.snapshot_id) <> 'removed'

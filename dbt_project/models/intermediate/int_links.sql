select
    links.from_item_id,
    links.target,
    links.kind,
    arg_max(links.source, links.load_id) as source,
    arg_max_null(links.to_item_id, links.load_id) as to_item_id,
    arg_max(links.to_item_id, links.load_id) as last_item_id
from {{ source('archive', 'links') }} as links
inner join {{ source('audit', 'run') }} as run on links.load_id <= run.snapshot_id
group by links.from_item_id, links.target, links.kind
having arg_max(links.change, links.load_id) <> 'removed'

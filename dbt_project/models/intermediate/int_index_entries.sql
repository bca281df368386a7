with latest as (
    select entries.*
    from {{ ref('stg_index_changes') }} as entries
    inner join {{ source('audit', 'run') }} as run on entries.snapshot_id <= run.snapshot_id
    qualify
        entries.snapshot_id
        = max(entries.snapshot_id) over (partition by entries.index_name, entries.item_id)
)

-- The part of an index file past its loading cap is archived under a name of its own.
select
    item_id,
    chunks,
    content_hash,
    has_vector,
    position,
    index_name = 'listing_past_cap' as is_beyond_cap,
    replace(index_name, '_past_cap', '') as index_name
from latest
where change <> 'removed'

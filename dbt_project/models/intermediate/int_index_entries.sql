with changes as (
    {{ up_to_snapshot(ref('stg_index_changes'), ['index_name', 'item_id']) }}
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
from changes
where is_current

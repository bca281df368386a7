with items as (
    select
        bool_or(is_live) as is_live,
        bool_or(is_indexed) as is_indexed,
        bool_or(is_beyond_cap) as is_beyond_cap,
        bool_or(is_stale) as is_stale,
        bool_or(is_indexed and index_name = 'retrieval') as is_searchable,
        bool_and(has_vector) as has_vector,
        sum(chunks) as item_chunks
    from {{ ref('index_items') }}
    group by item_id
)

select
    count(*) filter (where is_live and not is_indexed) as unindexed,
    count(*) filter (where not is_live) as dangling,
    count(*) filter (where is_live and is_beyond_cap) as beyond_cap,
    count(*) filter (where is_stale) as stale,
    count(is_stale) as with_hashes,
    count(*) filter (where is_searchable) as files,
    count(*) filter (where is_searchable and is_live) as live_files,
    count(has_vector) as with_vector_flag,
    count(*) filter (where not has_vector) as without_vector,
    case
        when count(item_chunks) = files then cast(coalesce(sum(item_chunks), 0) as bigint)
    end as chunks
from items

with indexes as (
    select 'listing' as index_name
    from {{ ref('int_store_parts') }}
    where has_listing
    union all
    select 'retrieval' as index_name
    from {{ ref('int_store_parts') }}
    where has_retrieval_index
),

expected as (
    select
        indexes.index_name,
        items.item_id,
        items.title,
        items.content_hash
    from {{ ref('int_live_items') }} as items
    cross join indexes
),

compared as (
    select
        coalesce(expected.index_name, entries.index_name) as index_name,
        coalesce(expected.item_id, entries.item_id) as item_id,
        expected.title,
        entries.position,
        entries.chunks,
        entries.has_vector,
        expected.item_id is not null as is_live,
        entries.item_id is not null as is_indexed,
        coalesce(entries.is_beyond_cap, false) as is_beyond_cap,
        lower(entries.content_hash) <> lower(expected.content_hash) as is_stale
    from expected
    full join {{ ref('int_index_entries') }} as entries
        on expected.index_name = entries.index_name and expected.item_id = entries.item_id
)

select
    *,
    case
        when not is_live then 'names no record'
        when not is_indexed then 'not in the index'
        when is_beyond_cap then 'past the loading cap'
        when is_stale then 'changed since indexing'
        when not has_vector then 'no vector'
    end as problem
from compared

-- The ledger has a line for an index that was found empty.
with indexes as (
    select distinct
        ledger.source,
        if(ledger.source in {{ kinds_with('is_record_store') }}, 'listing', 'retrieval')
            as index_name,
        ledger.source in {{ kinds_with('has_corpus') }} as has_own_items
    from {{ source('audit', 'ledger') }} as ledger
    inner join {{ source('audit', 'run') }} as run on ledger.load_id = run.snapshot_id
    where ledger.table_name = 'index_entries'
),

items as (
    select
        live.item_id,
        live.title,
        live.content_hash,
        details.source
    from {{ ref('int_live_items') }} as live
    inner join {{ ref('int_live_item_details') }} as details on live.item_id = details.item_id
    where exists (select 1 from indexes)
),

named as (
    select distinct items.source
    from items
    inner join {{ ref('int_index_entries') }} as entries on items.item_id = entries.item_id
    where entries.index_name = 'retrieval'
),

unlisted as (
    select item_id from {{ ref('int_record_versions') }}
    where is_live and has_no_index
),

-- An index with no items of its own is of the sources whose items it names, or else of all.
expected as (
    select distinct
        indexes.index_name,
        items.item_id,
        items.title,
        items.content_hash
    from items
    cross join indexes
    left join named on items.source = named.source
    left join unlisted on items.item_id = unlisted.item_id and indexes.index_name = 'listing'
    where
        unlisted.item_id is null
        and case
            when indexes.has_own_items then items.source = indexes.source
            else named.source is not null or (select count(other.source) from named as other) = 0
        end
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

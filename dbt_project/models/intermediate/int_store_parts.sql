-- The ledger has a line for a table that was read and found empty, so an empty index is seen too.
select
    coalesce(bool_or(table_name = 'links' and is_store), false) as has_store,
    coalesce(bool_or(table_name = 'index_entries' and is_store), false) as has_listing,
    coalesce(bool_or(table_name = 'index_entries' and not is_store), false) as has_retrieval_index,
    has_listing and (
        bool_or(source in {{ kinds_with('caps_index') }})
        or {{ setting('store.index_max_lines') }} is not null
        or {{ setting('store.index_max_characters') }} is not null
    ) as has_cap
from (
    select
        ledger.source,
        ledger.table_name,
        ledger.source in {{ kinds_with('is_record_store') }} as is_store
    from {{ source('audit', 'ledger') }} as ledger
    inner join {{ source('audit', 'run') }} as run on ledger.load_id = run.snapshot_id
)

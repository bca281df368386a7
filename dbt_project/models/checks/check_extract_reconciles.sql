with stored as (
    select * from {{ ref('stg_row_counts') }}
),

ledger as (
    select
        ledger.load_id,
        ledger.source,
        ledger.table_name,
        sum(ledger.read) as rows_read,
        sum(ledger.held + ledger.rejected + ledger.deferred) as rows_not_new
    from {{ source('audit', 'ledger') }} as ledger
    inner join
        {{ source('audit', 'run') }} as run
        on ledger.load_id in (run.load_id, run.snapshot_id)
    group by all
),

files as (
    select * from {{ source('audit', 'files') }}
)

-- The source counted the left side. New rows are counted in the Parquet files themselves.
select
    'load ' || ledger.load_id || ', ' || ledger.source || ' ' || ledger.table_name
    || ': read = new + held + rejected + deferred' as identity,
    cast(ledger.rows_read as bigint) as left_side,
    cast(coalesce(stored.new_rows, 0) + ledger.rows_not_new as bigint) as right_side
from ledger
left join stored
    on
        ledger.load_id = stored.load_id
        and ledger.source = stored.source
        and ledger.table_name = stored.table_name
union all
{{ identity(
    'rows in the manifest = rows in the files',
    'select coalesce(sum(listed_rows), 0) from files',
    'select coalesce(sum(stored_rows), 0) from stored'
) }}
union all
select
    path || ' matches its hash' as identity,
    cast(1 as bigint) as left_side,
    cast(is_intact as bigint) as right_side
from files

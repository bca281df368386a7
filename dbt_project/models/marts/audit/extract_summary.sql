with rejects as (
    select
        count(*) filter (where not is_row_kept) as rejected_rows,
        count(*) filter (where is_row_kept) as unreadable_values
    from {{ ref('rejected_rows') }}
),

deferred as (
    select cast(coalesce(sum(ledger.deferred), 0) as bigint) as deferred_rows
    from {{ source('audit', 'ledger') }} as ledger
    inner join {{ source('audit', 'run') }} as run on ledger.load_id = run.load_id
)

select
    rejects.*,
    deferred.*
from rejects
cross join deferred

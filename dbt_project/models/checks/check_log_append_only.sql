select
    ledger.source,
    loads.as_of as noticed_at,
    ledger.had as rows_before,
    ledger.is_edited,
    greatest(0, ledger.had - ledger.skipped - ledger.held - ledger.rejected) as rows_gone,
    -- An edit shows only in a checksum, so it counts as at least one row.
    rows_gone + cast(ledger.is_edited as bigint) as rows_changed
from {{ source('audit', 'ledger') }} as ledger
inner join {{ source('audit', 'loads') }} as loads on ledger.load_id = loads.load_id
inner join {{ source('audit', 'run') }} as run
    on loads.as_of <= run.as_of and coalesce(loads.as_of > run.last_audit_as_of, true)
where ledger.had is not null and not run.is_late

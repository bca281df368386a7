-- A log's rejects persist, as its old rows are not read again. A snapshot's apply only to it.
select
    rejects.source,
    rejects.table_name,
    rejects.file,
    rejects.location,
    rejects.reason,
    rejects.is_row_kept,
    case when rejects.is_row_kept then 'value left empty' else 'row left out' end as outcome
from {{ ref('stg_rejects') }} as rejects
cross join {{ source('audit', 'run') }} as run
where
    rejects.table_name not in ('items', 'links', 'index_entries')
    or rejects.load_id = run.snapshot_id

select
    load_id as snapshot_id,
    change,
    path,
    lines,
    characters,
    lines_beyond_cap,
    characters_beyond_cap,
    first_cut_line
from {{ source('archive', 'index_files') }}

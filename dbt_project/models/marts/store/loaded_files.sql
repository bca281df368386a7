with changes as (
    {{ up_to_snapshot(ref('stg_index_files'), ['path']) }}
)

select
    path as item_id,
    lines is not null as is_index,
    lines,
    lines_beyond_cap,
    characters_beyond_cap,
    first_cut_line,
    lines_beyond_cap > 0 as is_cut
from changes
where is_current
union all
select
    item_id,
    false as is_index,
    null as lines,
    lines_beyond_cap,
    characters_beyond_cap,
    null as first_cut_line,
    greatest(lines_beyond_cap, characters_beyond_cap) > 0 as is_cut
from {{ ref('int_live_item_details') }}
where coalesce(lines_beyond_cap, characters_beyond_cap) is not null

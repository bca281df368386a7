select
    gaps.source,
    gaps.request_id,
    gaps.searched_at,
    gaps.returned,
    gaps.ids_logged,
    gaps.is_truncated,
    case when gaps.is_truncated then 'truncated' else 'documents not recorded' end as problem
from {{ ref('int_search_gaps') }} as gaps
inner join {{ source('audit', 'run') }} as run
    on gaps.searched_at >= run.week_start and gaps.searched_at < run.window_end

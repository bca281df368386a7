with summary as (
    select * from {{ ref('loading_summary') }}
)

{{ evidence(
    'loading.cap', 'capped_files > 0', "'No file is known to be loaded up to a cap.'"
) }}
from summary
union all
select
    'loading.lines' as evidence_id,
    case
        when lines_beyond_cap is null then 'not_measurable'
        when uncounted_files > 0 then 'lower_bound'
        else 'exact'
    end as basis,
    case
        when uncounted_files > 0 then 'A file is cut, and its source counts only characters.'
        when lines_beyond_cap is null then 'No file is known to be loaded up to a cap.'
    end as reason
from summary
union all
{{ evidence('sessions', 'sessions > 0', "'No source has the transcript of a session.'") }}
from summary

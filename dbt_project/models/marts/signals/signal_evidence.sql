{{ evidence(
    'signals',
    'watched > 0',
    "'No signal has a past yet. That takes seven days of a log, or of the store''s own dates.'"
) }}
from {{ ref('signal_summary') }}
union all
{{ evidence(
    'signals.earlier_snapshot',
    'baseline_id is not null',
    "'There is no earlier snapshot to compare with.'"
) }}
from {{ source('audit', 'run') }}
union all
{{ evidence(
    'signals.requests',
    'count(*) > 0',
    "'No request is logged for this week.'"
) }}
from {{ ref('int_request_days') }}
where day >= (select run.week_start from {{ source('audit', 'run') }} as run)

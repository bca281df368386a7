select
    gaps.subject,
    gaps.cause,
    gaps.may_overcount,
    gaps.reason,
    date_trunc('second', gaps.first_at) as first_at,
    date_trunc('second', gaps.last_at) as last_at,
    coalesce(gaps.first_at < run.window_end, true)
    and coalesce(gaps.last_at >= run.week_start, true) as is_in_week,
    coalesce(gaps.first_at < run.week_start, true)
    and coalesce(gaps.last_at >= run.week_start - interval 7 day, true) as is_in_last_week
from {{ source('audit', 'gaps') }} as gaps
inner join {{ source('audit', 'run') }} as run on coalesce(gaps.first_at < run.as_of, true)

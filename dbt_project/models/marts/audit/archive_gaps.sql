select
    gaps.subject,
    gaps.cause,
    gaps.first_at,
    gaps.last_at,
    gaps.may_overcount,
    gaps.reason,
    coalesce(gaps.first_at < run.window_end, true)
    and coalesce(gaps.last_at >= run.week_start, true) as is_in_week,
    coalesce(gaps.first_at < run.week_start, true)
    and coalesce(gaps.last_at >= run.week_start - interval 7 day, true) as is_in_last_week
from {{ source('audit', 'gaps') }} as gaps
inner join {{ source('audit', 'run') }} as run on coalesce(gaps.first_at < run.as_of, true)

with starts as (
    select
        window_end,
        unnest(range(week_start, window_end, interval 1 day)) as day_start
    from {{ source('audit', 'run') }}
)

select
    day_start,
    cast(day_start as date) as day,
    least(day_start + interval 1 day, window_end) as day_end,
    day_start + interval 1 day > window_end as is_partial
from starts

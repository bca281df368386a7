select
    week_items.item_id,
    week_items.path,
    week_items.title,
    week_items.slots,
    week_items.days_since_last_access,
    scores.salience,
    scores.salience_without_access,
    scores.salience_never_accessed,
    rank() over (order by scores.salience desc) as rank,
    -- A running count includes the whole tie, so it is the tie's worst rank.
    rank() over without_access as rank_without_access_best,
    count(*) over without_access as rank_without_access_worst,
    rank() over never_accessed as rank_never_accessed_best,
    count(*) over never_accessed as rank_never_accessed_worst
from {{ ref('week_items') }} as week_items
inner join {{ ref('item_salience') }} as scores on week_items.item_id = scores.item_id
where week_items.surface = 'brief'
window
    without_access as (order by scores.salience_without_access desc),
    never_accessed as (order by scores.salience_never_accessed desc)

select
    index_name,
    owner_id,
    searches,
    expected,
    returned,
    matched,
    sum(matched) over by_index / sum(expected) over by_index as matched_share,
    sum(returned) over by_index / sum(searches) over by_index as mean_returned,
    sum(expected) over by_index / sum(searches) over by_index as mean_expected
from ({{ up_to_snapshot(ref('stg_index_trials'), ['index_name', 'owner_id']) }})
where is_current and expected > 0
window by_index as (partition by index_name)

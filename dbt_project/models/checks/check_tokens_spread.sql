select
    surface,
    item_id,
    path,
    slots,
    cast(round(tokens_each) as bigint) as tokens_each,
    cast(round(median_tokens) as bigint) as median_tokens,
    token_share,
    sum(cast(is_heavy as integer) * token_share) over (partition by surface) as heavy_share
from {{ ref('week_item_costs') }}
-- Where no item is heavy, the first stands for a surface that was judged.
where is_heavy or (rank = 1 and is_heavy is not null)
qualify is_heavy or not bool_or(is_heavy) over (partition by surface)

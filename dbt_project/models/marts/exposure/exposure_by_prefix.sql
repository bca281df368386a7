select
    path_prefix,
    {{ exposure_counts() }}
from {{ ref('item_exposure') }}
group by path_prefix

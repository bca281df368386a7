-- Every kind, however small: dropping the small ones hides those that nothing reaches.
select
    kind,
    {{ exposure_counts() }}
from {{ ref('item_exposure') }}
group by kind

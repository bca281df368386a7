-- No join to the corpus: it would lose the items that were served and then deleted.
select
    surface,
    agent,
    item_id,
    count(*) as slots,
    min(served_at) as first_served_at,
    max(served_at) as last_served_at
from {{ ref('int_serves') }}
group by all

select
    item_id,
    path,
    earlier_kind as kind,
    count(*) over () as vanished
from {{ ref('week_item_moves') }}
where has_vanished and not is_explained

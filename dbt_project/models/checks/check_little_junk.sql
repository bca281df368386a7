{# One stray item is no fault of the system's. #}
{% set fewest_items, fewest_slots = 3, 10 %}

with served as (
    select
        item_id,
        sum(organic_slots) as slots
    from {{ ref('week_items') }}
    group by item_id
    having slots > 0
),

junk as (
    select
        flags.item_id,
        flags.flag,
        cast(served.slots as bigint) as slots,
        count(*) over by_flag as items,
        cast(sum(served.slots) over by_flag as bigint) as flag_slots
    from {{ ref('item_flags') }} as flags
    inner join served on flags.item_id = served.item_id
    where flags.flag in ('empty', 'echo', 'relative_date')
    window by_flag as (partition by flags.flag)
)

select
    *,
    flag_slots / (select sum(served.slots) from served) as slot_share
from junk
where items >= {{ fewest_items }} and flag_slots >= {{ fewest_slots }}

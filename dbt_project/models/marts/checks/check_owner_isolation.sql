{% set most_pairs = 2000 %}

with crossed as (
    select * from {{ ref('user_slots') }}
    where verdict = 'cross'
),

users as (
    select
        user_id,
        cast(sum(slots) as bigint) as user_slots,
        count(distinct surface || request_id) as user_requests
    from crossed
    group by user_id
),

pairs as (
    select
        user_id,
        owner_id,
        cast(sum(slots) as bigint) as slots,
        count(*) as requests,
        min(requested_at) as first_at,
        arg_min(request_id, (requested_at, request_id)) as first_request_id,
        arg_min(example_item_id, (requested_at, request_id)) as example_item_id
    from crossed
    group by all
)

select
    pairs.user_id,
    pairs.owner_id,
    pairs.slots,
    pairs.requests,
    cast(pairs.first_at as date) as first_day,
    pairs.first_request_id,
    pairs.example_item_id,
    users.user_slots,
    users.user_requests
from pairs
inner join users on pairs.user_id = users.user_id
-- A lost filter makes a pair of nearly every slot.
qualify
    row_number() over (order by -pairs.slots, pairs.user_id, pairs.owner_id) <= {{ most_pairs }}
    or row_number() over (partition by pairs.user_id order by pairs.first_at, pairs.owner_id) = 1

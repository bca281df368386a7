{% set most_pairs = 2000 %}

with crossed as (
    select * from {{ ref('leaked_slots') }}
),

totals as (
    select
        witness,
        count(distinct item_id) as leaked_items,
        count(distinct owner_id) as leaked_owners
    from crossed
    group by witness
),

users as (
    select
        witness,
        user_id,
        count(*) as user_slots,
        count(distinct surface || request_id) as user_requests
    from crossed
    group by witness, user_id
),

pairs as (
    select
        witness,
        user_id,
        owner_id,
        count(*) as slots,
        count(distinct surface || request_id) as requests,
        min(requested_at) as first_at,
        max(requested_at) as last_at,
        arg_min(request_id, (requested_at, request_id)) as first_request_id,
        arg_min(item_id, (requested_at, request_id, item_id)) as example_item_id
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
    users.user_requests,
    cast(pairs.last_at as date) as last_day,
    pairs.witness,
    totals.leaked_items,
    totals.leaked_owners
from pairs
inner join totals on pairs.witness = totals.witness
inner join users on pairs.witness = users.witness and pairs.user_id = users.user_id
-- A lost filter makes a pair of nearly every slot. The newest is kept so that it is alerted.
qualify
    row_number() over (
        partition by pairs.witness order by -pairs.slots, pairs.user_id, pairs.owner_id
    ) <= {{ most_pairs }}
    or row_number() over (
        partition by pairs.witness, pairs.user_id order by pairs.first_at, pairs.owner_id
    ) = 1
    or row_number() over (
        partition by pairs.witness
        order by pairs.first_at desc, pairs.user_id asc, pairs.owner_id asc
    ) = 1

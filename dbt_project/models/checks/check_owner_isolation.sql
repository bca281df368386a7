{% set most_pairs = 2000 %}

with crossed as (
    select slots.* from {{ ref('user_slots') }} as slots
    where slots.verdict = 'cross' and not exists (
        select 1 from {{ source('audit', 'exceptions') }} as exceptions
        where
            exceptions.check_id = 'owner_isolation'
            -- With neither, nothing says which leak it was written for.
            and (exceptions.owner is not null or exceptions.last_day is not null)
            and exceptions.subject in (slots.user_id, '*')
            and coalesce(exceptions.owner, '*') in (slots.owner_id, '*')
            and coalesce(cast(slots.requested_at as date) <= exceptions.last_day, true)
    )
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
        max(requested_at) as last_at,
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
    users.user_requests,
    cast(pairs.last_at as date) as last_day
from pairs
inner join users on pairs.user_id = users.user_id
-- A lost filter makes a pair of nearly every slot. The newest is kept so that it is alerted.
qualify
    row_number() over (order by -pairs.slots, pairs.user_id, pairs.owner_id) <= {{ most_pairs }}
    or row_number() over (partition by pairs.user_id order by pairs.first_at, pairs.owner_id) = 1
    or row_number() over (order by pairs.first_at desc, pairs.user_id asc, pairs.owner_id asc) = 1

{% set most_pairs = 2000 %}

-- The canary's latest run shows a leak that has reached no user yet.
with asked as (
    select
        serves.*,
        {{ as_owner('serves.user_id', 'aliases.owner_id') }} as user_owner_id,
        if(aliases.owner_id is null, serves.user_id, aliases.owner_id) as other_own_id
    from {{ ref('stg_serves') }} as serves
    semi join {{ ref('int_canary_calls') }} as calls
        on serves.request_id = calls.request_id and calls.is_reported
    left join {{ source('audit', 'owner_aliases') }} as aliases on serves.user_id = aliases.user_id
    where serves.source in {{ kinds_with('is_canary') }}
),

leaks as (
    select
        'log' as witness,
        surface,
        request_id,
        requested_at,
        user_id,
        owner_id,
        slots,
        example_item_id
    from {{ ref('user_slots') }}
    where verdict = 'cross'
    union all
    select
        'canary' as witness,
        asked.surface,
        asked.request_id,
        asked.served_at as requested_at,
        asked.user_id,
        asked.owner_id,
        count(*) as slots,
        min(asked.item_id) as example_item_id
    from asked
    anti join {{ source('audit', 'shared_owners') }} as shared on asked.owner_id = shared.owner_id
    where asked.owner_id not in (asked.user_owner_id, asked.other_own_id)
    group by all
),

crossed as (
    select slots.* from leaks as slots
    where not exists (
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
        witness,
        user_id,
        cast(sum(slots) as bigint) as user_slots,
        count(distinct surface || request_id) as user_requests
    from crossed
    group by witness, user_id
),

pairs as (
    select
        witness,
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
    cast(pairs.last_at as date) as last_day,
    pairs.witness
from pairs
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

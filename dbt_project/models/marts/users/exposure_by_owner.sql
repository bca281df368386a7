with items as materialized (
    select
        item_id,
        owner_id,
        created_at
    from {{ ref('int_live_item_details') }}
    where owner_id is not null
),

owners as (
    select
        items.owner_id,
        count(*) as items,
        count(*) filter (where coalesce(items.created_at < run.week_start, true)) as older_items,
        min(coalesce(items.created_at, timestamp '1970-01-01')) as first_item_at,
        count(*) filter (where exposure.is_exposed) as exposed
    from {{ ref('item_exposure') }} as exposure
    inner join items on exposure.item_id = items.item_id
    cross join {{ source('audit', 'run') }} as run
    group by items.owner_id
),

users as (
    select
        user_owner_id as user_id,
        count(distinct surface || request_id) filter (where not is_lookup) as requests,
        count(*) filter (where verdict = 'empty') as empty_requests,
        sum(unsized_slots) as unsized_slots,
        sum(tokens) as tokens
    from {{ ref('user_slots') }}
    where user_owner_id is not null and not is_outside_week
    group by user_owner_id
),

-- With ids of two schemes, a zero on either side would be false.
known as (
    select
        (select count(*) from items) > 0 as has_owners,
        count(*) > 0
        and (count(owners.owner_id) > 0 or (select count(*) from items) = 0) as has_users,
        (
            select bool_and(evidence.basis <> 'not_measurable')
            from {{ ref('exposure_evidence') }} as evidence
            where evidence.evidence_id = 'exposure.reached'
        ) as has_reach
    from users
    left join owners on users.user_id = owners.owner_id
),

joined as (
    select
        coalesce(owners.owner_id, users.user_id) as owner,
        owners.* exclude (owner_id),
        users.* exclude (user_id)
    from owners
    full join (
        select users.* from users inner join known on known.has_users
    ) as users on owners.owner_id = users.user_id
)

select
    owner,
    case when has_owners then coalesce(items, 0) end as items,
    case when has_owners and has_reach then coalesce(exposed, 0) end as exposed,
    case when has_users then coalesce(requests, 0) end as requests,
    case when has_users then coalesce(empty_requests, 0) end as empty_requests,
    case
        when has_users and coalesce(unsized_slots, 0) = 0
            then cast(round(coalesce(tokens, 0)) as bigint)
    end as tokens,
    case when has_owners then coalesce(older_items, 0) end as older_items,
    nullif(first_item_at, timestamp '1970-01-01') as first_item_at,
    owner in (select shared.owner_id from {{ source('audit', 'shared_owners') }} as shared)
        as is_shared
from joined
cross join known

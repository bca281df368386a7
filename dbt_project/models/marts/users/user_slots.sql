with run as (
    select * from {{ source('audit', 'run') }}
),

callers as (
    select details.*
    from {{ ref('stg_request_details') }} as details
    inner join run on details.requested_at >= run.week_start
    where details.user_id is not null
),

-- Joins to this end at once when it is empty, so a log with no users costs nothing.
has_users as (
    select distinct true as is_true from callers
),

requests as (
    select
        requests.surface,
        requests.request_id,
        requests.requested_at,
        callers.user_id
    from {{ ref('int_week_requests') }} as requests
    inner join has_users on has_users.is_true
    left join callers
        on
            requests.source = callers.source
            and requests.surface = callers.surface
            and requests.request_id = callers.request_id
    where not requests.is_probe
),

snapshots as (
    select
        loads.load_id as snapshot_id,
        loads.as_of,
        max(loads.as_of) over (
            order by loads.load_id rows between unbounded preceding and 1 preceding
        ) as earlier_as_of
    from {{ source('audit', 'loads') }} as loads
    inner join run on loads.load_id <= run.snapshot_id
    inner join has_users on has_users.is_true
    where loads.snapshot_items is not null
),

changes as (
    select
        changes.item_id,
        changes.snapshot_id,
        changes.owner_id,
        coalesce(changes.tokens, changes.size / 4) as tokens,
        snapshots.as_of,
        snapshots.earlier_as_of,
        changes.owner_id is null or shared.owner_id is not null as is_anyones
    from {{ ref('stg_item_details') }} as changes
    inner join snapshots on changes.snapshot_id = snapshots.snapshot_id
    left join {{ source('audit', 'shared_owners') }} as shared
        on changes.owner_id = shared.owner_id
    -- A deleted item keeps the owner that it had, even if its tombstone is blanked.
    where
        changes.change <> 'removed'
        and (changes.deleted_at is null or changes.owner_id is not null)
),

owners as (
    select
        owner_id,
        min(snapshot_id) as first_snapshot_id
    from changes
    where owner_id is not null
    group by owner_id
),

-- A version may have begun at any time after the snapshot before the one that shows it.
versions as (
    select
        *,
        case when lag(snapshot_id) over history is not null then earlier_as_of end as since,
        lead(earlier_as_of) over history as ends_at,
        lag(owner_id) over history as earlier_owner_id,
        lag(is_anyones) over history as was_anyones
    from changes
    -- Snapshots from before owners were read do not say that an item had none.
    where snapshot_id >= (select coalesce(min(owners.first_snapshot_id), 0) from owners)
    window history as (partition by item_id order by snapshot_id)
),

withheld as (
    {{ withheld_by_request(ref('stg_holdouts')) }}
),

placed as (
    select
        requests.*,
        versions.owner_id,
        serves.item_id,
        versions.tokens,
        serves.requested_at < versions.as_of and versions.since is not null as is_unsettled,
        case
            when serves.item_id is null then if(withheld.request_id is null, 'empty', 'withheld')
            when versions.item_id is null then 'unknown_item'
            when versions.is_anyones then 'anyones'
            when requests.user_id is null then 'no_user'
            when requests.user_id = versions.owner_id then 'own'
            when
                is_unsettled
                and (versions.was_anyones or versions.earlier_owner_id = requests.user_id)
                then 'moved'
            else 'cross'
        end as verdict
    from requests
    left join withheld on requests.request_id = withheld.request_id
    left join {{ ref('int_week_serves') }} as serves
        on requests.surface = serves.surface and requests.request_id = serves.request_id
    -- Bounds in place of NULLs keep this a hash join.
    left join versions
        on
            serves.item_id = versions.item_id
            and serves.requested_at >= coalesce(versions.since, timestamp '-infinity')
            and serves.requested_at < coalesce(versions.ends_at, timestamp 'infinity')
),

grouped as materialized (
    select
        surface,
        request_id,
        requested_at,
        user_id,
        owner_id,
        verdict,
        count(item_id) as slots,
        count(item_id) - count(tokens) as unsized_slots,
        coalesce(sum(tokens), 0) as tokens,
        min(item_id) as example_item_id
    from placed
    group by all
),

users as (
    select
        grouped.user_id,
        owners.owner_id is not null as is_owner,
        sum(grouped.slots) as slots,
        bool_or(grouped.verdict <> 'cross') as got_own,
        min(grouped.owner_id) = max(grouped.owner_id) as has_one_owner,
        min(grouped.owner_id) as first_owner_id
    from grouped
    left join owners on grouped.user_id = owners.owner_id
    where grouped.verdict in ('own', 'moved', 'cross')
    group by grouped.user_id, owners.owner_id
),

-- Two numberings can share ids by chance. Each user then gets one owner's items, and few their own.
schemes as (
    select
        count(*) filter (where is_owner) as matched,
        2 * count(*) filter (where got_own) < matched
        and coalesce(avg(cast(has_one_owner as integer)) filter (where slots > 1), 1) >= 0.9
        and min(first_owner_id) <> max(first_owner_id) as is_renumbered,
        count(*) = 0 or (matched > 0 and not is_renumbered) as ids_match,
        2 * matched >= least(count(*), (select count(*) from owners)) as most_match
    from users
)

select
    grouped.* replace (
        case
            when grouped.verdict not in ('own', 'moved', 'cross') then grouped.verdict
            when not schemes.ids_match then 'other_scheme'
            when users.is_owner then grouped.verdict
            -- A user who owns nothing and gets one owner's items may be that owner, by another id.
            when users.has_one_owner or not schemes.most_match then 'alias'
            else grouped.verdict
        end as verdict
    )
from grouped
left join users on grouped.user_id = users.user_id
cross join schemes

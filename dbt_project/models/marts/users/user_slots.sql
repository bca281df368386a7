with run as (
    select * from {{ source('audit', 'run') }}
),

-- Their rows for earlier weeks came too late for those weeks' audits.
new_loads as (
    select loads.load_id
    from {{ source('audit', 'loads') }} as loads
    inner join
        run
        on
            loads.as_of > run.last_audit_as_of
            and loads.as_of <= greatest(run.as_of, run.checked_until)
),

logged as (
    select
        details.*,
        details.requested_at < run.week_start
        or details.requested_at >= run.window_end as is_outside_week,
        details.surface = 'brief'
        or count(details.agent) over (partition by details.surface) > 0 as logs_agents
    from {{ ref('stg_requests') }} as details
    inner join {{ ref('int_event_logs') }} as logs
        on details.source = logs.source and details.surface = logs.surface
    inner join run on details.requested_at < run.checked_until
    where
        details.requested_at >= run.week_start
        or details.load_id in (select new_loads.load_id from new_loads)
),

-- Joins to this end at once when it is empty, so a log with no users costs nothing.
has_users as (
    select distinct true as is_true from logged
    where user_id is not null
),

requests as (
    select
        logged.source,
        logged.surface,
        logged.request_id,
        logged.requested_at,
        logged.is_outside_week,
        logged.is_lookup is true as is_lookup,
        logged.user_id,
        {{ as_owner('logged.user_id', 'aliases.owner_id') }} as user_owner_id,
        aliases.owner_id is not null as has_alias
    from logged
    inner join has_users on has_users.is_true
    left join {{ source('audit', 'owner_aliases') }} as aliases on logged.user_id = aliases.user_id
    left join {{ ref('int_named_probes') }} as named
        on
            logged.source = named.source
            and logged.surface = named.surface
            and logged.request_id = named.request_id
    where
        not {{ is_probe('named.request_id is not null', 'logged.agent', 'logged.logs_agents') }}
        and logged.request_id not in (
            select echoes.request_id from {{ ref('int_canary_echoes') }} as echoes
        )
),

serves as (
    select details.* replace (coalesce(hashed.item_id, details.item_id) as item_id)
    from {{ ref('stg_serves') }} as details
    inner join has_users on has_users.is_true
    left join {{ ref('int_hashed_ids') }} as hashed on details.item_id = hashed.hashed_id
    where details.served_at >= (select min(logged.requested_at) from logged)
),

snapshots as (
    select
        loads.load_id as snapshot_id,
        loads.as_of,
        max(loads.as_of) over (
            order by loads.load_id rows between unbounded preceding and 1 preceding
        ) as earlier_as_of
    from {{ source('audit', 'loads') }} as loads
    inner join run on loads.load_id <= run.snapshot_id or run.checked_until > run.as_of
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
        snapshots.earlier_as_of
    from {{ ref('stg_item_details') }} as changes
    inner join snapshots on changes.snapshot_id = snapshots.snapshot_id
    -- A deleted item keeps the owner that it had, even if its tombstone is blanked.
    where
        changes.change <> 'removed'
        and (changes.deleted_at is null or changes.owner_id is not null)
),

-- A version may have begun at any time after the snapshot before the one that shows it.
versions as (
    select
        *,
        case when lag(snapshot_id) over history is not null then earlier_as_of end as since,
        lead(earlier_as_of) over history as ends_at,
        lag(owner_id) over history as earlier_owner_id
    from changes
    -- Snapshots from before owners were read do not say that an item had none.
    where
        snapshot_id >= (
            select coalesce(min(owned.snapshot_id), 0) from changes as owned
            where owned.owner_id is not null
        )
    window history as (partition by item_id order by snapshot_id)
),

withheld as (
    {{ withheld_by_request(ref('stg_holdouts')) }}
),

shared as (
    select owner_id from {{ source('audit', 'shared_owners') }}
),

placed as (
    select
        requests.*,
        serves.item_id,
        versions.tokens,
        versions.earlier_owner_id,
        withheld.request_id is not null as has_withheld,
        versions.item_id is not null as is_stored,
        -- The read itself says best whose the item was then. Who wrote it is the last resort.
        coalesce(serves.owner_id, versions.owner_id) as stated_owner_id,
        coalesce(stated_owner_id, serves.writer_id) as item_owner_id,
        (
            serves.owner_id is null
            and serves.served_at < versions.as_of
            and versions.since is not null
            and versions.earlier_owner_id is distinct from versions.owner_id
        ) as may_have_moved,
        coalesce(serves.is_user_from_filter, requests.source in {{ kinds_with('wraps_store') }})
            as is_user_from_filter,
        -- A writer, and a user from a filter, may be spelt either way. An alias rules that out.
        case
            when
                not requests.has_alias or stated_owner_id is null or serves.is_user_from_filter
                then requests.user_id
            else requests.user_owner_id
        end as other_own_id
    from requests
    left join withheld on requests.request_id = withheld.request_id
    left join serves
        on
            requests.source = serves.source
            and requests.surface = serves.surface
            and requests.request_id = serves.request_id
    -- Bounds in place of NULLs keep this a hash join.
    left join versions
        on
            serves.item_id = versions.item_id
            and serves.served_at >= coalesce(versions.since, timestamp '-infinity')
            and serves.served_at < coalesce(versions.ends_at, timestamp 'infinity')
),

judged as (
    select
        placed.*,
        case
            when placed.item_id is null then if(placed.has_withheld, 'withheld', 'empty')
            when placed.item_owner_id in (select shared.owner_id from shared) then 'anyones'
            when
                placed.is_stored and placed.stated_owner_id is null and owners.unowned_are_shared
                then 'anyones'
            when placed.user_id is null then 'no_user'
            when placed.item_owner_id is null then if(placed.is_stored, 'no_owner', 'unknown_item')
            when placed.item_owner_id in (placed.user_owner_id, placed.other_own_id)
                then case
                    when placed.is_user_from_filter then 'filter_only'
                    when
                        placed.may_have_moved
                        and placed.earlier_owner_id not in (select shared.owner_id from shared)
                        and placed.earlier_owner_id is not null
                        then 'moved'
                    else 'own'
                end
            when
                placed.may_have_moved and (
                    placed.earlier_owner_id is null
                    or placed.earlier_owner_id in (placed.user_owner_id, placed.other_own_id)
                    or placed.earlier_owner_id in (select shared.owner_id from shared)
                )
                then 'moved'
            else 'cross'
        end as verdict
    from placed
    cross join {{ source('audit', 'owners') }} as owners
)

select
    surface,
    request_id,
    requested_at,
    user_id,
    item_owner_id as owner_id,
    verdict,
    count(item_id) as slots,
    count(item_id) - count(tokens) as unsized_slots,
    coalesce(sum(tokens), 0) as tokens,
    min(item_id) as example_item_id,
    user_owner_id,
    is_outside_week,
    is_lookup,
    list_sort(list(item_id) filter (where verdict = 'cross')) as leaked_item_ids
from judged
where not is_outside_week or verdict = 'cross'
group by all

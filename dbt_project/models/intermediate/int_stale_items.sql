with known as not materialized (
    {{ last_known_items(ref('stg_item_details')) }}
),

marks as (
    select
        known.item_id,
        known.superseded_by_id as next_id,
        {{ is_declared('known', 'superseded_by') }} as is_declared,
        known.snapshot_id
    from known
    where known.superseded_by_id is not null
    union all
    select
        unnest(supersedes_ids) as item_id,
        item_id as next_id,
        {{ is_declared('known', 'supersedes') }} as is_declared,
        snapshot_id
    from known
    where supersedes_ids is not null
),

named as (
    select unnest([item_id, next_id]) as item_id from marks
    union
    select item_id from known
    where expires_at is not null
),

marked as (
    select
        known.item_id,
        known.owner_id,
        known.created_at,
        {{ expiry('known') }} as expires_at,
        {{ is_declared('known', 'expires_at') }} as is_expiry_declared,
        live.item_id is not null as is_live,
        known.deleted_at is not null as is_deleted,
        -- Only an item's own mark outlives its replacement.
        coalesce(known.superseded_by_id <> known.item_id, false) as has_own_mark
    from named
    inner join known on named.item_id = known.item_id
    left join {{ ref('int_live_items') }} as live on named.item_id = live.item_id
),

replacements as (
    select
        marks.item_id,
        marks.next_id,
        marks.is_declared,
        (earlier.owner_id is not distinct from later.owner_id) as is_same_owner,
        -- A replacement that is older than the item was chosen at some unrecorded time.
        coalesce(later.created_at >= earlier.created_at, later.created_at is not null) as is_dated,
        case when is_dated then later.created_at else loads.as_of end as replaced_at
    from marks
    inner join marked as earlier on marks.item_id = earlier.item_id
    inner join marked as later on marks.next_id = later.item_id and later.is_live
    left join {{ source('audit', 'loads') }} as loads on marks.snapshot_id = loads.load_id
    where marks.item_id <> marks.next_id
),

replaced as (
    select
        item_id,
        min(replaced_at) as replaced_at,
        bool_or(is_dated) as is_dated,
        bool_or(is_declared and is_same_owner) as is_declared,
        max(next_id) filter (where is_same_owner) as next_id
    from replacements
    group by item_id
),

links as (
    select * from replaced
    where next_id is not null
),

ends as (
    {{ chain_ends('links') }} -- noqa: PRS
)

select
    marked.item_id,
    marked.is_live,
    replaced.item_id is not null as is_superseded,
    replaced.replaced_at,
    replaced.is_dated,
    marked.expires_at,
    coalesce(marked.expires_at <= run.as_of, false) as is_expired,
    case when onward.item_id is null then ends.end_id end as latest_id,
    case
        when onward.item_id is not null then 'cycle'
        when ends.item_id is not null then null
        when is_superseded then 'other_owner'
        when marked.has_own_mark then 'missing'
    end as ambiguity,
    -- The snapshot may be later than the audited week.
    coalesce(latest.is_deleted and latest_id is not null, false) as is_latest_deleted,
    is_expired and marked.is_expiry_declared as is_past_declared_expiry,
    latest_id is not null and replaced.is_declared as is_declared_superseded
from marked
cross join {{ source('audit', 'run') }} as run
left join replaced on marked.item_id = replaced.item_id
left join ends on marked.item_id = ends.item_id
left join marked as latest on ends.end_id = latest.item_id
left join links as onward on ends.end_id = onward.item_id
where is_superseded or is_expired or marked.has_own_mark

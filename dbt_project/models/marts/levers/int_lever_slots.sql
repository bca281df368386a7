-- Requests, items and contents are numbered, so that the sorts below hold no text.
with run as (
    select * from {{ source('audit', 'run') }}
),

ranked_logs as (
    select distinct
        source,
        surface
    from {{ ref('stg_serve_details') }}
    where
        (rank is not null or score is not null)
        and served_at >= (select run.week_start from run)
        -- A record store's order is that of a file, and a shadow log's briefs are replay's.
        and source not in {{ kinds_with('is_record_store') }}
        and source not in {{ kinds_with('has_shadow_log') }}
),

requests as materialized (
    select
        week.source,
        week.surface,
        week.request_id,
        row_number() over () as request_number
    from {{ ref('int_week_requests') }} as week
    -- A surface is taken whole, so that a second log with no ranks is not lost from its totals.
    where not week.is_probe and week.surface in (select ranked_logs.surface from ranked_logs)
),

serves as not materialized (
    select
        logged.* exclude (item_id),
        coalesce(hashed.item_id, logged.item_id) as item_id
    from {{ ref('stg_serve_details') }} as logged
    semi join ranked_logs on logged.surface = ranked_logs.surface
    left join {{ ref('int_hashed_ids') }} as hashed on logged.item_id = hashed.hashed_id
    where
        logged.served_at >= (select run.week_start from run)
        and logged.served_at < (select run.as_of from run)
),

served as materialized (
    select distinct item_id from serves
),

versions as not materialized (
    select * from {{ ref('stg_item_details') }}
    where change <> 'removed' and snapshot_id <= (select run.snapshot_id from run)
),

-- An item that was deleted after it was served still took its tokens.
latest as (
    select
        versions.item_id,
        max(versions.snapshot_id) as snapshot_id
    from versions
    semi join served on versions.item_id = served.item_id
    group by versions.item_id
),

stored as materialized (
    select
        versions.item_id,
        versions.owner_id,
        if(versions.size = 0, null, versions.content_hash) as content_hash,
        versions.tokens,
        versions.size,
        versions.created_at,
        versions.superseded_by_id,
        -- Some stores write "never" as zero.
        case when year(versions.expires_at) > 1970 then versions.expires_at end as expires_at
    from versions
    semi join latest
        on versions.item_id = latest.item_id and versions.snapshot_id = latest.snapshot_id
),

successors as (
    select
        stored.item_id,
        live.item_id as next_id,
        stored.item_id as marked_id,
        live.created_at
    from stored
    inner join {{ ref('int_live_item_details') }} as live on stored.superseded_by_id = live.item_id
    union all
    select
        unnest(supersedes_ids) as item_id,
        item_id as next_id,
        item_id as marked_id,
        created_at
    from {{ ref('int_live_item_details') }}
    where supersedes_ids is not null and exists (select 1 from ranked_logs)
),

marks as (
    select
        versions.item_id,
        max(loads.as_of) as seen_at
    from versions
    inner join {{ source('audit', 'loads') }} as loads on versions.snapshot_id = loads.load_id
    where versions.superseded_by_id is not null or versions.supersedes_ids is not null
    group by versions.item_id
),

-- A successor that is older than the item replaced it at some time before the mark was seen.
{% set is_dated %}
    coalesce(successors.created_at >= stored.created_at, successors.created_at is not null)
{% endset %}
replaced as (
    select
        successors.item_id,
        min(if({{ is_dated }}, successors.created_at, marks.seen_at)) as replaced_at,
        bool_and({{ is_dated }}) as is_dated
    from successors
    inner join stored on successors.item_id = stored.item_id
    inner join marks on successors.marked_id = marks.item_id
    where successors.item_id <> successors.next_id
    group by successors.item_id
),

items as materialized (
    select
        served.item_id,
        row_number() over (order by served.item_id) as item_number,
        coalesce(stored.tokens, stored.size / 4) as tokens,
        stored.tokens is null and stored.size is not null as is_sized,
        stored.content_hash is not null or coalesce(stored.size = 0, false) as has_content,
        case
            when stored.content_hash is null then -item_number
            else dense_rank() over (order by stored.content_hash, stored.owner_id)
        end as content_number,
        least(replaced.replaced_at, stored.expires_at) as stale_at,
        coalesce(replaced.is_dated, stored.item_id is not null) as is_dated
    from served
    left join stored on served.item_id = stored.item_id
    left join replaced on served.item_id = replaced.item_id
),

slots as (
    select
        requests.surface,
        requests.request_number,
        items.* exclude (item_id, stale_at),
        serves.rank,
        serves.score,
        coalesce(serves.served_at >= items.stale_at, false) as is_stale
    from serves
    inner join requests
        on
            serves.source = requests.source
            and serves.surface = requests.surface
            and serves.request_id = requests.request_id
    inner join items on serves.item_id = items.item_id
),

-- Ranks may begin at 0 or skip numbers, so a slot's place is counted.
placed as (
    select
        * exclude (rank),
        case when rank is not null then rank() over by_rank end as place,
        case
            when rank > lag(rank) over in_order then sign(score - lag(score) over in_order)
        end as score_step
    from slots
    window
        by_rank as (partition by request_number order by rank),
        in_order as (partition by request_number order by rank, item_number, score)
)

select
    surface,
    request_number,
    item_number,
    place,
    score,
    score_step,
    tokens,
    is_sized,
    has_content,
    not is_dated and not is_stale as is_undated,
    is_stale,
    row_number() over copies > 1 as is_duplicate,
    count(*) filter (where not is_stale) over copies > 1 as is_fresh_duplicate
from placed
window copies as (
    partition by request_number, content_number order by place, item_number, score
    rows unbounded preceding
)

-- Requests, items and contents are numbered, so that the sorts below hold no text.
with run as (
    select * from {{ source('audit', 'run') }}
),

ranked_logs as (
    select distinct
        source,
        surface
    from {{ ref('stg_serves') }}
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
    from {{ ref('stg_serves') }} as logged
    semi join ranked_logs on logged.surface = ranked_logs.surface
    left join {{ ref('int_hashed_ids') }} as hashed on logged.item_id = hashed.hashed_id
    where
        logged.served_at >= (select run.week_start from run)
        and logged.served_at < (select run.as_of from run)
        and logged.is_cut is not true
),

slots as (
    select
        requests.surface,
        requests.request_number,
        items.* exclude (item_id, stale_at, chunks, tokens),
        requests.surface = 'search' and items.chunks > 1 as is_chunk,
        items.tokens / if(is_chunk, items.chunks, 1) as tokens,
        serves.rank,
        serves.score,
        coalesce(serves.served_at >= items.stale_at, false) as is_stale
    from serves
    inner join requests
        on
            serves.source = requests.source
            and serves.surface = requests.surface
            and serves.request_id = requests.request_id
    inner join {{ ref('int_lever_items') }} as items on serves.item_id = items.item_id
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
    has_content and not is_chunk as has_content,
    not is_dated and not is_stale as is_undated,
    is_stale,
    row_number() over copies > 1 and not is_chunk as is_duplicate,
    count(*) filter (where not is_stale) over copies > 1 and not is_chunk as is_fresh_duplicate
from placed
window copies as (
    partition by request_number, content_number order by place, item_number, score
    rows unbounded preceding
)

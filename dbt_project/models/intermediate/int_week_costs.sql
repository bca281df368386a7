{% set grace_minutes = 5 %}

with served as not materialized (
    select
        surface,
        item_id,
        organic_slots as slots,
        organic_requests as requests
    from {{ ref('int_week_items') }}
    where organic_slots > 0
),

known as not materialized (
    select * from {{ ref('int_served_sizes') }}
),

repeated as (
    select content_hash from known
    group by content_hash
    having count(*) > 1
),

-- Two owners' equal texts are no copies. The one to keep comes first, so that the repeats are
-- charged to those that would go.
copies as (
    select
        known.item_id,
        dense_rank() over (order by known.content_hash, known.owner_id) as content_number,
        row_number() over (order by extra.item_id is not null, known.item_id) as copy_number
    from known
    semi join repeated on known.content_hash = repeated.content_hash
    left join {{ ref('int_duplicates') }} as extra
        on known.item_id = extra.item_id and extra.is_exact
),

firsts as (
    select
        surface,
        copy_number,
        count(*) as requests
    from (
        select
            serves.surface,
            min(copies.copy_number) as copy_number
        from {{ ref('int_week_serves') }} as serves
        inner join copies on serves.item_id = copies.item_id
        where not serves.is_probe
        group by serves.surface, serves.request_id, copies.content_number
    )
    group by all
),

stale as (
    select
        serves.surface,
        serves.item_id,
        count(*) filter (where serves.requested_at > items.replaced_at) as superseded_slots,
        count(*) filter (where serves.requested_at > items.expires_at) as expired_slots,
        count(*) filter (
            where serves.requested_at > least(items.replaced_at, items.expires_at)
        ) as stale_slots,
        count(*) filter (
            where serves.requested_at
            > least(items.replaced_at, items.expires_at) + interval {{ grace_minutes }} minute
        ) as overdue_slots,
        count(*) filter (
            where not items.is_dated and serves.requested_at <= items.replaced_at
        ) as undated_slots
    from {{ ref('int_week_serves') }} as serves
    inner join {{ ref('int_stale_items') }} as items on serves.item_id = items.item_id
    where not serves.is_probe
    group by all
),

surfaces as (
    select
        surface,
        count(*) as requests,
        -- Such a brief holds a line about each item, and not the item.
        bool_or(surface = 'brief' and source in {{ kinds_with('delivers_whole_index') }})
            as is_listing
    from {{ ref('int_week_requests') }}
    where not is_probe
    group by surface
)

select
    served.surface,
    served.item_id,
    known.path,
    known.role,
    served.slots,
    surfaces.requests as surface_requests,
    coalesce(known.has_content, false) as has_content,
    case
        when surfaces.is_listing then null
        -- A search of a chunked item returns one chunk.
        when served.surface = 'search' and entries.chunks > 1 then known.tokens / entries.chunks
        when served.surface = 'brief' and known.unloaded_tokens < known.tokens
            then known.tokens - known.unloaded_tokens
        else known.tokens
    end as tokens_each,
    not known.is_counted or tokens_each <> known.tokens as is_estimated,
    case
        when copies.item_id is null then 0 else served.requests - coalesce(firsts.requests, 0)
    end as duplicate_slots,
    coalesce(stale.superseded_slots, 0) as superseded_slots,
    coalesce(stale.expired_slots, 0) as expired_slots,
    coalesce(stale.stale_slots, 0) as stale_slots,
    coalesce(stale.overdue_slots, 0) as overdue_slots,
    coalesce(stale.undated_slots, 0) as undated_slots
from served
inner join surfaces on served.surface = surfaces.surface
left join known on served.item_id = known.item_id
left join {{ ref('int_index_entries') }} as entries
    on served.item_id = entries.item_id and entries.index_name = 'retrieval'
left join copies on served.item_id = copies.item_id
left join firsts on served.surface = firsts.surface and copies.copy_number = firsts.copy_number
left join stale on served.surface = stale.surface and served.item_id = stale.item_id

{% set changes = ref('stg_item_details') %}

with items as (
    select
        count(*) as live_items,
        count(content_hash) as hashed_items,
        count(*) filter (
            where signature is not null or source in {{ kinds_with('is_record_store') }}
        ) as signed_items,
        count(kind) as typed_items
    from {{ ref('int_live_item_details') }}
),

copies as (
    select
        count(*) filter (where is_exact) as duplicates,
        count(*) filter (where is_exact and action is not null) as listed_duplicates,
        count(*) filter (where is_exact and is_owner_unknown) as unowned_duplicates,
        count(*) filter (where not is_exact) as near_duplicates
    from {{ ref('int_duplicates') }}
),

largest as (
    select max(items) + 1 as most_copies
    from (
        select count(*) as items from {{ ref('int_duplicates') }}
        where is_exact and action is not null
        group by first_id
    )
),

stale as (
    select
        count(*) filter (where is_superseded) as superseded,
        count(*) filter (where is_expired) as expired
    from {{ ref('int_stale_items') }}
    where is_live
),

listed as (
    select
        count(distinct item_id) as listed_items,
        {% for action in ['merge', 'retire', 'shorten', 'reindex', 'review'] %}
            count(*) filter (where action = '{{ action }}') as to_{{ action }},
        {% endfor %}
        cast(sum(tokens_saved) as bigint) as tokens_saved
    from {{ ref('actions') }}
),

moves as (
    select
        count(*) filter (where has_vanished) as vanished,
        count(*) filter (where not has_vanished) as changed_kind
    from {{ ref('week_item_moves') }}
)

select
    items.*,
    case when hashed_items > 0 or live_items = 0 then duplicates end as duplicates,
    copies.listed_duplicates,
    copies.unowned_duplicates,
    case when signed_items > 0 then near_duplicates end as near_duplicates,
    largest.most_copies,
    case when {{ has_marks('supersession', changes) }} then superseded end as superseded,
    case when {{ has_marks('expiry', changes) }} then expired end as expired,
    listed.* replace (
        case
            when to_shorten > 0 or (select count(tokens) > 0 from {{ ref('week_waste') }})
                then to_shorten
        end as to_shorten
    ),
    case
        when run.baseline_id is not null and {{ has_marks('tombstones', changes) }} then vanished
    end as vanished,
    case when run.baseline_id is not null and typed_items > 0 then changed_kind end as changed_kind
from items
cross join {{ source('audit', 'run') }} as run
cross join copies
cross join largest
cross join stale
cross join listed
cross join moves

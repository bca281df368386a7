with records as (
    select * from {{ ref('int_record_versions') }}
),

live as (
    select item_id from records
    where is_live
),

dangling as (
    select
        from_item_id,
        min(target) as target,
        min(source) as source,
        min(last_item_id) as last_item_id
    from {{ ref('int_links') }}
    where to_item_id is null
    group by from_item_id, {{ link_key('target') }}
),

-- A record is known to have existed from an earlier snapshot, or from a successful read.
former_names as (
    select
        item_id,
        unnest(list_append(known_as, name_key)) as known_as
    from records
    union all
    select
        item_id,
        {{ name_key('item_id') }} as known_as
    from {{ ref('int_item_records') }}
    where surface = 'search' and exists (select 1 from live)
),

deleted as (
    select
        known_as,
        min(item_id) as item_id
    from former_names
    anti join live on former_names.item_id = live.item_id
    group by known_as
),

suggestions as (
    select
        item_id,
        struct_extract(unnest(nearest_to), 'origin') as origin,
        struct_extract(unnest(nearest_to), 'target') as target,
        struct_extract(unnest(nearest_to), 'alike') as alike,
        struct_extract(unnest(nearest_to), 'is_misspelt') as is_misspelt
    from records
    where is_live
)

select
    dangling.from_item_id,
    dangling.target,
    dangling.source,
    suggestions.item_id as nearest_item_id,
    suggestions.alike as name_match_share,
    coalesce(
        case when live.item_id is null then dangling.last_item_id end, deleted.item_id
    ) as deleted_item_id,
    dangling.source in {{ kinds_with('allows_unwritten_links') }}
    and deleted_item_id is null
    and suggestions.is_misspelt is not true as is_unwritten
from dangling
left join live on dangling.last_item_id = live.item_id
left join deleted on {{ name_key('dangling.target') }} = deleted.known_as
left join suggestions
    on dangling.from_item_id = suggestions.origin and dangling.target = suggestions.target

with observed as (
    select
        bool_or(is_observed and surface = 'brief') as has_brief,
        bool_or(is_observed and surface = 'search') as has_search
    from {{ ref('int_surfaces') }}
),

records as (
    select * from {{ ref('int_item_records') }}
)

select
    items.item_id,
    items.path,
    items.title,
    items.importance,
    items.pain,
    items.access_count,
    items.created_at,
    items.dated_at,
    brief.first_served_at as first_brief_at,
    brief.last_served_at as last_brief_at,
    coalesce(items.kind, '(none)') as kind,
    {{ path_prefix('items.path', 'run.prefix_depth') }} as path_prefix,
    {{ days_between('items.dated_at', 'run.as_of') }} as age_days,
    coalesce(items.importance, 0) >= policy.importance_floor
    or coalesce(items.pain, 0) >= policy.pain_floor as is_above_floor,
    case when observed.has_brief then coalesce(brief.slots, 0) end as brief_slots,
    case when observed.has_brief then brief.item_id is not null end as in_brief,
    case when observed.has_search then search.item_id is not null end as in_search,
    case
        when observed.has_brief or observed.has_search
            then brief.item_id is not null or search.item_id is not null
    end as is_exposed
from {{ ref('int_live_items') }} as items
left join records as brief on items.item_id = brief.item_id and brief.surface = 'brief'
left join records as search on items.item_id = search.item_id and search.surface = 'search'
cross join observed
cross join {{ source('audit', 'run') }} as run
cross join {{ source('audit', 'policy') }} as policy

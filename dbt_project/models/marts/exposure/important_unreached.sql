{{ config(materialized='view') }}

{% set new_days = 7 %}

select
    items.item_id,
    items.path,
    items.title,
    items.kind,
    details.owner_id as owner,
    items.importance,
    items.pain,
    cast(floor(items.days_stored) as bigint) as days_stored,
    case
        when details.role = 'always_loaded' then 'Always loaded, which is not logged'
        when details.role is not null then 'Machine-written'
        when items.days_stored < {{ new_days }} then 'Stored under {{ new_days }} days ago'
        when not policy.has_coverage then 'Not among any results on record'
        when items.item_id in (select pool.item_id from {{ ref('pool_items') }} as pool)
            then 'Waiting for its turn in the coverage pool'
        when items.path in (select paths.path from {{ ref('int_pool_paths') }} as paths)
            then 'Not chosen by score, and outside the coverage pool''s age window'
        else 'Not chosen by score, and its path is outside the coverage pool'
    end as reason
from {{ ref('important_no_record') }} as items
left join {{ ref('int_live_item_details') }} as details on items.item_id = details.item_id
cross join {{ source('audit', 'policy') }} as policy

{{ config(materialized='view') }}

select
    copies.item_id,
    items.owner_id as owner,
    copies.first_id as same_as_item_id,
    actions.action,
    actions.keep_id
from {{ ref('int_duplicates') }} as copies
inner join {{ ref('int_live_item_details') }} as items on copies.item_id = items.item_id
left join {{ ref('actions') }} as actions
    on copies.item_id = actions.item_id and actions.action in ('merge', 'retire', 'review')
where copies.is_exact

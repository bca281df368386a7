with hurting as (
    select
        subject as item_id,
        effect
    from {{ ref('int_effects') }}
    where scope = 'item' and verdict = 'hurts'
),

versions as (
    select details.* from {{ ref('stg_item_details') }} as details
    semi join hurting on details.item_id = hurting.item_id
),

-- Its copies stay harmful after it is deleted.
known as (
    {{ last_known_items('versions') }}
)

select
    item_id,
    format('A holdout shows that it hurts: it changes the outcome by {:.3g}.', effect) as reason
from hurting
union all
select
    items.item_id,
    format('It has the same text as {}, which a holdout shows to hurt.', min(known.item_id))
        as reason
from {{ ref('int_live_item_details') }} as items
inner join known
    on
        items.content_hash = known.content_hash
        and items.owner_id is not distinct from known.owner_id
anti join hurting on items.item_id = hurting.item_id
where items.size is distinct from 0
group by items.item_id

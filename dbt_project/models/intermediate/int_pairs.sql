with changes as (
    {{ up_to_snapshot(ref('stg_pairs'), ['item_id', 'other_item_id']) }}
),

dated as (
    select
        changes.*,
        (coalesce(one.updated_at, one.created_at), one.item_id)
        < (coalesce(other.updated_at, other.created_at), other.item_id) as is_older,
        coalesce(one.updated_at, one.created_at) <> coalesce(other.updated_at, other.created_at)
            as is_dated
    from changes
    inner join {{ ref('int_live_item_details') }} as one on changes.item_id = one.item_id
    inner join {{ ref('int_live_item_details') }} as other on changes.other_item_id = other.item_id
    where changes.is_current
)

select
    is_served,
    model,
    if(verdict = 'conflict' and not is_credible, 'neither', verdict) as verdict,
    coalesce(is_dated, false) as is_dated,
    if(is_older, item_id, other_item_id) as older_id,
    if(is_older, other_item_id, item_id) as newer_id
from dated

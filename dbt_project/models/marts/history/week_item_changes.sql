with items as (
    select
        item_id,
        arg_max(path, as_of) as path,
        arg_max(content_hash, as_of) as content_hash,
        arg_min(is_live, as_of) as was_live,
        arg_max(is_live, as_of) as is_live,
        bool_or(is_live) as has_lived,
        cast(
            coalesce(
                sum(counter_step) filter (where counter_step > 0 and not is_baseline), 0
            ) as bigint
        )
            as counter_rise,
        cast(
            coalesce(
                sum(-counter_step) filter (where counter_step < 0 and not is_baseline), 0
            ) as bigint
        )
            as counter_fall
    from {{ ref('int_item_steps') }}
    group by item_id
),

flagged as (
    select
        item_id,
        path,
        content_hash,
        is_live,
        counter_rise,
        counter_fall,
        has_lived and not was_live as is_added,
        has_lived and not is_live as is_deleted
    from items
),

paired as (
    select
        *,
        content_hash is not null
        and bool_or(is_deleted) over same_content
        and bool_or(is_added and is_live) over same_content as came_back
    from flagged
    window same_content as (partition by content_hash)
)

select
    * exclude (content_hash, came_back),
    came_back and is_added and is_live as is_reingested,
    came_back and is_deleted as is_replaced
from paired
where is_added or is_deleted or counter_rise + counter_fall > 0

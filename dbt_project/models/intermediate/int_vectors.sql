{# The model in use is that of the latest writes, unless the store names it. #}
{% set latest_writes = 5 %}

with changes as (
    {{ up_to_snapshot(ref('stg_vectors'), ['item_id', 'index_name', 'piece']) }}
),

vectors as (
    select
        changes.* exclude (change, is_current),
        items.owner_id,
        coalesce(items.updated_at, items.created_at) as written_at,
        concat_ws(' ', changes.width, coalesce(changes.model, cast(changes.family as varchar)))
            as maker
    from changes
    inner join {{ ref('int_live_item_details') }} as items on changes.item_id = items.item_id
    where changes.is_current
),

writes as (
    select
        index_name,
        maker,
        width,
        is_expected,
        -- Those that tie for a place all have it, so with no dates the larger group wins.
        rank() over (
            partition by index_name order by coalesce(embedded_at, written_at) desc nulls last
        ) <= {{ latest_writes }} as is_latest
    from vectors
    where is_valid
),

in_use as (
    select
        index_name,
        maker,
        width
    from writes
    group by index_name, maker, width
    qualify row_number() over (
        partition by index_name
        order by
            bool_or(is_expected) desc nulls last,
            count(*) filter (where is_latest) desc,
            count(*) desc,
            maker asc
    ) = 1
)

select
    vectors.*,
    in_use.width as usual_width,
    vectors.is_valid and (vectors.maker <> in_use.maker or vectors.is_expected is false)
        as is_of_other_model
from vectors
left join in_use on vectors.index_name = in_use.index_name

{% set fewest_moves = 20 %}
{% set smallest_kind = 50 %}

with moves as (
    select
        later_kind,
        mode(earlier_kind order by earlier_kind) as earlier_kind,
        count(*) as moved
    from {{ ref('week_item_moves') }}
    where not has_vanished
    group by later_kind
),

kinds as (
    select
        kind,
        count(*) as items
    from {{ ref('int_live_items') }}
    group by kind
)

select
    moves.*,
    kinds.items as kind_items,
    {{ ratio('moves.moved', 'kinds.items') }} as kind_share,
    {{ ratio('sum(moves.moved) over ()', 'history.baseline_items') }} as store_share,
    greatest(
        store_share,
        -- A small tier can be flooded by a small share of a large store.
        case
            when kind_share > 0.5 and kinds.items - moves.moved >= {{ smallest_kind }}
                then kind_share
        end
    ) as judged_share
from moves
inner join kinds on moves.later_kind = kinds.kind
cross join {{ ref('history_summary') }} as history
qualify sum(moves.moved) over () >= {{ fewest_moves }}

-- Each round hooks a record and its parent onto a neighbour's grandparent (FastSV). Rounds grow
-- with the logarithm of a chain's length, where passing labels along would take one per link.
with recursive pairs as (
    select
        from_item_id as one,
        to_item_id as other
    from {{ ref('int_links') }}
    where from_item_id <> to_item_id
),

ends as (
    select * from pairs
    union
    select
        other,
        one
    from pairs
),

nodes as (
    select
        one as item_id,
        row_number() over (order by one) as node
    from ends
    group by one
),

edges as materialized (
    select
        here.node,
        there.node as neighbour
    from ends
    inner join nodes as here on ends.one = here.item_id
    inner join nodes as there on ends.other = there.item_id
    union all
    select
        node,
        node as neighbour
    from nodes
),

rounds as (
    select
        node,
        node as parent
    from nodes
    union all
    select
        node,
        parent
    from (
        select
            offers.node,
            min(offers.grandparent) as parent,
            bool_or(min(offers.grandparent) < min(held.parent)) over () as is_moving
        from (
            select
                unnest([here.node, here.parent]) as node,
                above.parent as grandparent
            from edges
            inner join rounds as here on edges.node = here.node
            inner join rounds as there on edges.neighbour = there.node
            inner join rounds as above on there.parent = above.node
        ) as offers
        inner join rounds as held on offers.node = held.node
        group by offers.node
    ) as moved
    where is_moving
)

select
    nodes.item_id,
    min(rounds.parent) as root
from nodes
inner join rounds on nodes.node = rounds.node
group by nodes.item_id

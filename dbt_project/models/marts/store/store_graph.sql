{% set most_drawn = 1500 %}

with records as (
    select * from {{ ref('store_records') }}
),

pairs as (
    select distinct
        from_item_id,
        to_item_id
    from {{ ref('int_links') }}
    where from_item_id <> to_item_id
),

-- A store too large to draw is shown by its best-linked records and their neighbours.
weights as (
    select
        pairs.from_item_id,
        pairs.to_item_id,
        greatest(one.links_in + one.links_out, other.links_in + other.links_out) as weight
    from pairs
    inner join records as one on pairs.from_item_id = one.item_id
    inner join records as other on pairs.to_item_id = other.item_id
),

pull as (
    select
        item_id,
        max(weight) as weight
    from (
        select
            weight,
            unnest([from_item_id, to_item_id]) as item_id
        from weights
    ) as ends
    group by item_id
),

drawn as (
    select
        records.*,
        count(*) over () as store_records,
        row_number() over (
            order by
                pull.weight desc nulls last,
                records.links_in + records.links_out desc,
                records.item_id asc
        ) as node
    from records
    left join pull on records.item_id = pull.item_id
    qualify node <= {{ most_drawn }}
),

edges as (
    select
        one.node,
        list(other.node order by other.node) as links_to
    from pairs
    inner join drawn as one on pairs.from_item_id = one.item_id
    inner join drawn as other on pairs.to_item_id = other.item_id
    group by one.node
)

select
    drawn.node,
    drawn.item_id,
    drawn.store_records,
    edges.links_to,
    drawn.links_in + drawn.links_out as links,
    case
        when drawn.is_exposed then 'exposed'
        when drawn.is_within_reach then 'within_reach'
        when not drawn.is_exposed then 'no_record'
    end as exposure
from drawn
left join edges on drawn.node = edges.node

with records as (
    select
        *,
        coalesce({{ forgotten_hash('declared_id') }}, md5(declared_id)) as id_key
    from {{ ref('int_record_versions') }}
    where is_live
),

pairs as (
    select distinct
        from_item_id,
        to_item_id
    from {{ ref('int_links') }}
    where from_item_id <> to_item_id
),

ends as (
    select
        from_item_id as item_id,
        to_item_id as neighbour_id,
        true as is_out
    from pairs
    union all
    select
        to_item_id as item_id,
        from_item_id as neighbour_id,
        false as is_out
    from pairs
),

neighbours as (
    select
        ends.item_id,
        count(*) filter (where ends.is_out) as links_out,
        count(*) filter (where not ends.is_out) as links_in,
        min(ends.neighbour_id) filter (where exposure.is_exposed) as exposed_neighbour
    from ends
    left join {{ ref('item_exposure') }} as exposure on ends.neighbour_id = exposure.item_id
    group by ends.item_id
),

components as (
    select
        root,
        row_number() over (order by count(*) desc, root asc) as component
    from {{ ref('int_components') }}
    group by root
)

select
    records.item_id,
    records.title,
    records.kind,
    records.size as size_bytes,
    records.missing,
    records.token,
    records.twin_id,
    records.similarity as shared_text_share,
    components.component,
    exposure.is_exposed,
    neighbours.exposed_neighbour,
    coalesce(neighbours.links_out, 0) as links_out,
    coalesce(neighbours.links_in, 0) as links_in,
    not exposure.is_exposed and neighbours.exposed_neighbour is not null as is_within_reach,
    case
        when count(records.id_key) over (partition by records.id_key) > 1
            then min(records.declared_id) over (partition by records.id_key)
    end as shared_id,
    case
        when count(records.name_key) over (partition by records.name_key) > 1
            then coalesce(
                min(nullif(records.name, '[forgotten]')) over (partition by records.name_key),
                '[forgotten ' || records.name_key || ']'
            )
    end as shared_name,
    count(*) over (partition by lower(nfc_normalize(records.item_id))) > 1 as shares_path
from records
left join neighbours on records.item_id = neighbours.item_id
left join {{ ref('int_components') }} as roots on records.item_id = roots.item_id
left join components on roots.root = components.root
left join {{ ref('item_exposure') }} as exposure on records.item_id = exposure.item_id

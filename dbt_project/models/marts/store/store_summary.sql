with records as (
    select
        count(*) as records,
        cast(coalesce(sum(size_bytes), 0) as bigint) as size_bytes,
        cast(coalesce(sum(links_out), 0) as bigint) as links,
        count(*) filter (where links_in + links_out = 0) as isolated,
        count(missing) as incomplete,
        count(twin_id) as near_duplicates,
        count(distinct shared_name) as duplicate_names,
        count(distinct shared_id) as duplicate_ids,
        count(distinct component) as components,
        count(*) filter (where component = 1) as largest_component,
        count(token) as resolved,
        count(*) filter (where token is null) as unresolved,
        count(*) filter (where token = 'id') as resolved_by_id,
        count(*) filter (where is_within_reach) as linked_reach
    from {{ ref('store_records') }}
),

dangling as (
    select
        count(*) as dangling_links,
        count(deleted_item_id) as dangling_by_deletion
    from {{ ref('dangling_links') }}
)

select * from records
cross join dangling

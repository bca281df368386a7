with store as (
    select
        parts.has_store,
        run.snapshots > 1 or summary.dangling_by_deletion > 0 as has_history,
        summary.dangling_links = summary.dangling_by_deletion as is_all_explained
    from {{ ref('int_store_parts') }} as parts
    cross join {{ ref('store_summary') }} as summary
    cross join {{ source('audit', 'run') }} as run
)

{{ evidence('store', 'has_store', no_store()) }}
from store
union all
select
    'store.deletions' as evidence_id,
    case
        when is_all_explained then 'exact'
        when has_history then 'lower_bound'
        else 'not_measurable'
    end as basis,
    case
        when is_all_explained then null
        when has_history then 'A deletion is seen only if the archive once saw the record.'
        else 'A deletion shows only between two snapshots of the store. Run again later.'
    end as reason
from store
union all
select
    'store.near_duplicates' as evidence_id,
    'lower_bound' as basis,
    'Pairs are found by MinHash, which can miss one, and each is then verified.' as reason

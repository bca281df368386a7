-- These sources log a search's result count separately from its result ids.
with searches as (
    select
        searches.source,
        searches.request_id,
        min(searches.searched_at) as searched_at,
        max(searches.result_count) as returned,
        count(searches.error) > 0 as has_failed
    from {{ ref('stg_searches') }} as searches
    inner join {{ source('audit', 'run') }} as run on searches.searched_at < run.as_of
    where searches.source in {{ kinds_with('counts_results') }}
    group by all
),

withheld as (
    {{ withheld_by_request(ref('stg_holdouts')) }}
),

kept as (
    select
        source,
        request_id,
        count(*) as ids
    from {{ ref('stg_serves') }}
    where source in {{ kinds_with('counts_results') }}
    group by all
)

select
    searches.source,
    searches.request_id,
    searches.searched_at,
    searches.returned,
    coalesce(kept.ids, 0) as ids_logged,
    kept.ids is not null as is_truncated
from searches
left join kept on searches.source = kept.source and searches.request_id = kept.request_id
left join withheld on searches.request_id = withheld.request_id
where
    searches.returned > coalesce(kept.ids, 0) + coalesce(withheld.withheld, 0)
    or (searches.returned is null and (kept.ids is not null or not searches.has_failed))

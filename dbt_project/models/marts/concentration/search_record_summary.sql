with logged as (
    select count(*) as searches
    from {{ ref('stg_searches') }} as searches
    inner join {{ source('audit', 'run') }} as run
        on searches.searched_at >= run.week_start and searches.searched_at < run.window_end
    where searches.source in {{ kinds_with('counts_results') }}
),

gaps as (
    select
        count(*) filter (where is_truncated) as truncated,
        count(*) filter (where not is_truncated) as unrecorded
    from {{ ref('incomplete_searches') }}
)

select
    logged.searches,
    gaps.truncated,
    gaps.unrecorded,
    gaps.truncated + gaps.unrecorded as incomplete
from logged
cross join gaps
where logged.searches > 0

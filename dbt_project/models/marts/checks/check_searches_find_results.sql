{% set least_searches = 20 %}
{% set least_empty = 10 %}
{% set least_items = 10 %}
{% set least_z = 5 %}

with days as (
    select
        day,
        is_in_week,
        requests - newcomer_requests as searches,
        empty_requests - newcomer_empty as empty_searches
    from {{ ref('empty_requests_by_day') }}
    where surface = 'search' and requests > newcomer_requests
),

-- A store that was nearly empty when the week began has little to find.
store as (
    select
        count(*) = 0
        or count(*) filter (where coalesce(items.created_at < run.week_start, true))
        >= {{ least_items }} as has_items
    from {{ ref('int_live_items') }} as items
    cross join {{ source('audit', 'run') }} as run
),

-- Every run of days in the week, against all the days before it.
spans as (
    select
        firsts.day as first_day,
        lasts.day as last_day,
        sum(days.searches) filter (where days.day >= firsts.day) as searches,
        sum(days.empty_searches) filter (where days.day >= firsts.day) as empty_searches,
        sum(days.searches) filter (where days.day < firsts.day) as earlier_searches,
        sum(days.empty_searches) filter (where days.day < firsts.day) as earlier_empty,
        sum(days.empty_searches) / sum(days.searches) as pooled_share
    from days as firsts
    inner join days as lasts on firsts.day <= lasts.day
    inner join days on lasts.day >= days.day
    where firsts.is_in_week
    group by all
),

scored as (
    select
        *,
        empty_searches / searches as empty_share,
        earlier_empty / earlier_searches as earlier_share,
        (empty_share - earlier_share) / nullif(
            sqrt(pooled_share * (1 - pooled_share) * (1 / searches + 1 / earlier_searches)), 0
        ) as z,
        coalesce(
            z >= {{ least_z }} and empty_searches >= {{ least_empty }}
            and empty_share - earlier_share > {{ setting('checks.searches_find_results.threshold') }},
            false
        ) as is_jump,
        first_day = min(first_day) over () and last_day = max(last_day) over () as is_week
    from spans
),

week as (
    select
        scored.searches,
        case
            when store.has_items and scored.searches >= {{ least_searches }} then scored.empty_share
        end as week_share
    from scored
    cross join store
    where scored.is_week
)

select
    scored.first_day,
    scored.last_day,
    cast(scored.searches as bigint) as searches,
    cast(scored.empty_searches as bigint) as empty_searches,
    scored.empty_share,
    scored.earlier_share,
    case when scored.is_jump then scored.empty_share - scored.earlier_share else 0 end as rise,
    week.week_share
from scored
cross join week
where scored.is_jump or (scored.is_week and week.week_share is not null)
order by scored.is_jump desc, scored.z desc, scored.first_day asc, scored.last_day asc
limit 1

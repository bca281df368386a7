{% set least_searches = 20 %}
{% set least_empty = 10 %}
{% set least_items = 10 %}
{% set least_z = 5 %}

with logged as (
    select
        *,
        -- New users who take the place of all the others are those others, under a wrong id.
        requests - newcomer_requests < avg(requests - newcomer_requests) over () / 10 as keeps_all
    from {{ ref('empty_requests_by_day') }}
    where surface = 'search'
),

days as (
    select
        day,
        is_in_week,
        requests - case when keeps_all then 0 else newcomer_requests end as searches,
        empty_requests - case when keeps_all then 0 else newcomer_empty end as empty_searches
    from logged
    where searches > 0
),

-- A store that is nearly empty has little to find.
store as (
    select
        count(*) = 0 as is_unknown,
        min(coalesce(created_at, timestamp '-infinity'), {{ least_items }})[{{ least_items }}]
            as stocked_at
    from {{ ref('int_live_items') }}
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
            and empty_share - earlier_share
            > {{ setting('checks.searches_find_results.threshold') }},
            false
        ) as is_jump,
        first_day = min(first_day) over () and last_day = max(last_day) over () as is_week
    from spans
),

week as (
    select
        case
            when sum(days.searches) >= {{ least_searches }}
                then sum(days.empty_searches) / sum(days.searches)
        end as week_share
    from days
    inner join store on store.is_unknown or days.day > store.stocked_at
    where days.is_in_week
)

select
    scored.first_day,
    scored.last_day,
    cast(scored.searches as bigint) as searches,
    cast(scored.empty_searches as bigint) as empty_searches,
    scored.empty_share,
    scored.earlier_share,
    case when scored.is_jump then scored.empty_share - scored.earlier_share else 0 end as rise,
    week.week_share,
    if(scored.empty_share >= 0.9, 'fail', 'warn') as severity
from scored
cross join week
where scored.is_jump or (scored.is_week and week.week_share is not null)
order by scored.is_jump desc, scored.z desc, scored.first_day asc, scored.last_day asc
limit 1

{% set fewest_requests, fewest_items = 10, 3 %}
{# The furthest that a time zone is from UTC. #}
{% set most_hours = 14 %}
{% set is_zone = "hours between 0.25 and " ~ most_hours %}

with run as (
    select * from {{ source('audit', 'run') }}
),

days as (
    select
        days.*,
        days.day >= run.week_start as is_in_week
    from {{ ref('int_request_days') }} as days
    cross join run
    where days.segment = '' and days.surface = 'search'
),

flat as (
    select
        sum(flat_requests) as affected,
        min(day) as since_day
    from days
    where is_in_week and flat_requests >= 0.8 * ranked_requests and ranked_requests > 0
),

-- A log alone does not say whether its scores are distances, but they must run one way.
orders as (
    select
        sum(rising_requests) as rising,
        sum(falling_requests) as falling,
        sum(rising_requests) filter (where is_in_week) as week_rising,
        sum(falling_requests) filter (where is_in_week) as week_falling,
        arg_min(rising_requests > falling_requests, day)
        filter (where rising_requests <> falling_requests) as rose_at_first
    from days
),

-- An item that was stored again under its id was served long before its date, and not hours.
first_served as (
    select
        totals.item_id,
        items.created_at,
        epoch(items.created_at - min(totals.first_served_at)) / 3600 as hours
    from {{ ref('int_serve_totals') }} as totals
    inner join {{ ref('int_live_items') }} as items on totals.item_id = items.item_id
    inner join run on items.created_at >= run.week_start
    group by totals.item_id, items.created_at
),

recent as (
    select serves.*
    from {{ ref('int_serves') }} as serves
    inner join run on serves.served_at >= run.week_start - interval {{ most_hours }} hour
),

early as (
    select
        first_served.item_id,
        first_served.hours,
        count(*) filter (where recent.served_at < first_served.created_at) as slots
    from first_served
    left join recent on first_served.item_id = recent.item_id
    group by all
),

owned as (
    select
        owner_id,
        count(*) as items
    from {{ ref('int_live_item_details') }}
    where coalesce(created_at < (select run.week_start from run), true)
    group by owner_id
),

-- The owner is a column of its own, since a join on that expression compares every pair.
asked as materialized (
    select
        facts.results,
        facts.lowest_score,
        {{ as_owner('facts.user_id', 'aliases.owner_id') }} as owner_id
    from {{ ref('int_request_facts') }} as facts
    cross join run
    left join {{ source('audit', 'owner_aliases') }} as aliases on facts.user_id = aliases.user_id
    where
        facts.surface = 'search' and facts.results > 0 and not facts.is_thinned
        and facts.requested_at >= run.week_start
),

searches as (
    select
        asked.results,
        asked.lowest_score,
        owned.items,
        quantile_disc(asked.results, 0.98) over () as usual_k
    from asked
    inner join owned on asked.owner_id = owned.owner_id
),

short as (
    select
        count(*) filter (where 2 * results <= usual_k) as affected,
        count(*) as among,
        count(distinct results) as lengths,
        max(usual_k) as usual_k,
        min(lowest_score) as lowest_score
    from searches
    where items >= 3 * usual_k and usual_k >= 4
)

select
    'flat_scores' as fault,
    cast(affected as bigint) as affected,
    format(
        'In {:,} searches since {}, all results have one and the same score.',
        cast(affected as bigint),
        since_day
    ) as says,
    cast(null as varchar) as item_id
from flat
where affected >= {{ fewest_requests }}
union all
select
    'scores_against_ranks' as fault,
    cast(if(rose_at_first, week_falling, week_rising) as bigint) as affected,
    format(
        'In {:,} searches the scores {} from the first result to the last, and in earlier '
        || 'ones they {}.',
        affected, if(rose_at_first, 'fall', 'rise'), if(rose_at_first, 'rose', 'fell')
    ) as says,
    null as item_id
from orders
where
    affected >= greatest({{ fewest_requests }}, (week_rising + week_falling) / 4)
    and least(rising, falling) >= {{ fewest_requests }}
union all
select
    'served_before_written' as fault,
    cast(sum(slots) filter (where hours <= {{ most_hours }}) as bigint) as affected,
    format(
        '{:,} items were served up to {:.0f} hours before they were written, in {:,} results.',
        count(*) filter (where {{ is_zone }}),
        max(hours) filter (where hours <= {{ most_hours }}),
        affected
    ) as says,
    unnest(list(item_id) filter (where {{ is_zone }})) as item_id
from early
having count(*) filter (where {{ is_zone }}) >= greatest({{ fewest_items }}, count(*) / 4)
union all
select
    'short_searches' as fault,
    affected,
    format(
        '{:,} of {:,} searches returned no more than half of the usual {} results, though their '
        || 'users have plenty.',
        affected, among, usual_k
    ) as says,
    null as item_id
from short
where
    affected >= greatest({{ fewest_requests }}, among / 2)
    -- Two settings of k give two lengths, and a threshold leaves its round number in the scores.
    and lengths > 2 and coalesce(lowest_score % 0.05 > 0.005, true)

{% set fewest_requests, most_agents = 300, 8 %}
{% set totals = [
    'requests', 'empty_requests', 'filled_requests', 'results', 'sized_requests', 'tokens',
    'scored_requests', 'top_scores', 'rising_requests', 'falling_requests', 'ranked_requests',
    'flat_requests', 'dated_requests', 'recent_requests',
] %}

with by_agent as (
    select
        surface,
        agent,
        cast(requested_at as date) as day,
        count(*) as requests,
        count(*) filter (where is_empty) as empty_requests,
        count(results) filter (where not is_thinned) as filled_requests,
        sum(results) filter (where not is_thinned) as results,
        count(tokens) as sized_requests,
        sum(tokens) as tokens,
        count(highest_score) as scored_requests,
        sum(coalesce(first_score, highest_score)) as top_scores,
        count(*) filter (where first_score < last_score) as rising_requests,
        count(*) filter (where first_score > last_score) as falling_requests,
        count(*) filter (where scores > 1) as ranked_requests,
        count(*) filter (where scores > 1 and lowest_score = highest_score) as flat_requests,
        count(has_recent) as dated_requests,
        count(*) filter (where has_recent) as recent_requests
    from {{ ref('int_request_facts') }}
    group by all
),

agents as (
    select
        surface,
        agent
    from by_agent
    where agent is not null
    group by surface, agent
    qualify
        sum(requests) >= {{ fewest_requests }}
        and count(*) over (partition by surface) > 1
        and row_number() over (partition by surface order by sum(requests) desc, agent asc)
        <= {{ most_agents }}
)

select
    surface,
    day,
    '' as segment,
{% for total in totals %}
    sum({{ total }}) as {{ total }}{{ ',' if not loop.last }}
{% endfor %}
from by_agent
group by surface, day
union all by name
select
    by_agent.* exclude (agent),
    by_agent.agent as segment
from by_agent
semi join agents on by_agent.surface = agents.surface and by_agent.agent = agents.agent

with names as (
    select
        count(*) as names,
        min(name) filter (where is_chosen) as name,
        array_to_string(list(left(name, 40) order by outcomes desc, name asc)[:8], ', ') as listed
    from {{ ref('int_outcome_names') }}
    having count(*) > 0
),

joined as (
    select distinct
        session_id,
        request_id,
        true as is_joined
    from {{ ref('int_outcome_requests') }}
),

outcomes as (
    select
        outcomes.*,
        joined.is_joined,
        outcomes.outcome_at >= run.week_start and outcomes.outcome_at < run.window_end as is_in_week
    from {{ ref('int_outcomes') }} as outcomes
    cross join {{ source('audit', 'run') }} as run
    left join joined
        on
            outcomes.session_id is not distinct from joined.session_id
            and outcomes.request_id is not distinct from joined.request_id
),

totals as (
    select
        count(*) as outcomes,
        count(*) filter (where is_in_week) as week_outcomes,
        count(is_joined) as joined,
        count(is_joined) filter (where is_in_week) as week_joined,
        count(arm) > 0 as has_arms,
        cast(sum(replaced_rows) as bigint) as replaced_rows,
        {{ ratio('sum(value)', 'sum(coalesce(denominator, 1))') }} as mean,
        {{ ratio(
            'sum(value) filter (where is_in_week)',
            'sum(coalesce(denominator, 1)) filter (where is_in_week)'
        ) }} as week_mean,
        min(coalesce(request_id, session_id)) filter (where is_joined is null and has_id)
            as unjoined_id
    from outcomes
),

covered as (
    select distinct
        surface,
        logged_id
    from {{ ref('int_outcome_requests') }}
),

requests as (
    select
        count(*) as requests,
        count(covered.logged_id) as covered_requests
    from {{ ref('int_week_requests') }} as requests
    left join covered
        on requests.surface = covered.surface and requests.request_id = covered.logged_id
    where not requests.is_probe
)

select
    names.names,
    names.name,
    names.listed,
    totals.*,
    requests.*,
    {{ ratio('totals.joined', 'totals.outcomes') }} as joined_share,
    {{ ratio('totals.week_joined', 'totals.week_outcomes') }} as week_joined_share,
    {{ ratio('requests.covered_requests', 'requests.requests') }} as covered_share
from names
cross join totals
cross join requests

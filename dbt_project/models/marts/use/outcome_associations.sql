{% set fewest_outcomes = 10 %}

with outcomes as (
    select
        hash(session_id, request_id) as unit,
        sum(value) as value,
        sum(coalesce(denominator, 1)) as denominator
    from {{ ref('int_outcomes') }}
    -- A holdout gives effects, and an association beside one would only mislead.
    where
        not exists (
            select 1 from {{ ref('stg_holdouts') }} as holdouts
            where holdouts.is_withheld and holdouts.holdout_rate > 0
        )
    group by all
),

requests as (
    select
        requests.surface,
        requests.logged_id,
        outcomes.*
    from {{ ref('int_outcome_requests') }} as requests
    inner join outcomes on hash(requests.session_id, requests.request_id) = outcomes.unit
),

served as (
    select distinct
        requests.unit,
        serves.item_id
    from requests
    inner join {{ ref('int_serves') }} as serves
        on requests.surface = serves.surface and requests.logged_id = serves.request_id
),

recorded as (
    select
        requests.unit,
        bool_or(uses.item_id is not null) as has_used
    from requests
    inner join {{ ref('int_uses') }} as uses
        on requests.surface = uses.surface and requests.logged_id = uses.request_id
    group by requests.unit
),

members as (
    select
        unit,
        'item' as level,
        item_id as subject
    from served
    union all
    select distinct
        served.unit,
        'kind' as level,
        items.kind as subject
    from served
    inner join {{ ref('int_live_items') }} as items on served.item_id = items.item_id
    where items.kind is not null
    union all
    select distinct
        unit,
        'served' as level,
        'Was served any item' as subject
    from served
    union all
    select
        unit,
        'used' as level,
        'Used any item' as subject
    from recorded
    where has_used
),

levels as (
    select distinct level from members
),

-- Use is compared only among the outcomes that have a use record.
totals as (
    select
        levels.level,
        count(*) as outcomes,
        sum(outcomes.value) as value,
        sum(outcomes.denominator) as denominator
    from outcomes
    semi join requests on outcomes.unit = requests.unit
    left join recorded on outcomes.unit = recorded.unit
    inner join levels on levels.level <> 'used' or recorded.unit is not null
    group by levels.level
),

subjects as (
    select
        members.level,
        members.subject,
        count(*) as outcomes,
        sum(outcomes.value) as value,
        sum(outcomes.denominator) as denominator
    from members
    inner join outcomes on members.unit = outcomes.unit
    group by all
)

select
    subjects.level,
    subjects.outcomes as outcomes_with,
    case when subjects.level = 'item' then subjects.subject end as item_id,
    case subjects.level
        when 'kind' then 'Was served kind ' || subjects.subject
        when 'item' then null
        else subjects.subject
    end as compared,
    totals.outcomes - subjects.outcomes as outcomes_without,
    {{ ratio('subjects.value', 'subjects.denominator') }} as mean_with,
    {{ ratio('totals.value - subjects.value', 'totals.denominator - subjects.denominator') }}
        as mean_without,
    mean_with - mean_without as difference
from subjects
inner join totals on subjects.level = totals.level
where least(subjects.outcomes, totals.outcomes - subjects.outcomes) >= {{ fewest_outcomes }}

-- It reads the whole log, and only `power` reads it.
{{ config(materialized='view', tags='internal') }}

with named as (
    select
        request_id,
        min({{ unit_id('session_id', 'request_id') }}) as task
    from {{ ref('stg_requests') }}
    group by request_id
    having count(distinct {{ unit_id('session_id', 'request_id') }}) = 1
)

select
    coalesce(named.task, {{ unit_id('outcomes.session_id', 'outcomes.request_id') }}) as task,
    if(count(outcomes.denominator) = 0, avg(outcomes.value), sum(outcomes.value)) as total,
    coalesce(sum(outcomes.denominator), 1) as weight,
    bool_and(outcomes.value in (0, 1) and outcomes.denominator is null) as is_yes_or_no,
    min(outcomes.name) as name,
    min(outcomes.outcome_at) as outcome_at
from {{ ref('int_outcomes') }} as outcomes
left join named on outcomes.request_id = named.request_id
group by all

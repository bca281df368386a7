{{ config(materialized='view') }}

with points as (
    select * from {{ ref('figure_history') }}
    where describes_week and value is not null
),

paired as (
    select
        *,
        lag(week) over weeks as earlier_week,
        lag(value) over weeks as earlier_value,
        lag(basis) over weeks as earlier_basis,
        -- Reports of release 0.1.0 name no definition, which is no sign of another one.
        coalesce(definition <> lag(definition ignore nulls) over weeks, false) as is_redefined
    from points
    window weeks as (partition by system, figure_id order by week)
),

compared as (
    select
        *,
        coalesce(earlier_week = week - 7 and not is_redefined, false) as is_comparable
    from paired
)

select
    system,
    week,
    figure_id,
    value,
    basis,
    is_redefined,
    case when is_comparable then earlier_value end as previous,
    case when is_comparable then earlier_basis end as previous_basis,
    value - previous as change,
    abs(change) / case
        when unit = 'share' then 1
        else nullif(coalesce(nullif(abs(previous), 0), abs(value)), 0)
    end as change_size
from compared

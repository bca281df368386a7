{{ config(materialized='view') }}

with marked as (
    select
        changed_on,
        string_agg(distinct note, '; ' order by note) as note
    from {{ source('audit', 'changes') }}
    group by changed_on
),

-- A side ends at the next marked change, and has four weeks at most.
sides as (
    select
        changed_on,
        note,
        greatest(lag(changed_on) over (order by changed_on), changed_on - 34) as first_day,
        least(lead(changed_on) over (order by changed_on), changed_on + 34) as end_day
    from marked
),

weeks as (
    select
        sides.changed_on,
        sides.note,
        points.*,
        points.week >= sides.changed_on as is_after
    from sides
    inner join {{ ref('figure_changes') }} as points
        on sides.first_day <= points.week and sides.end_day >= points.week + 7
),

compared as (
    select
        *,
        coalesce(is_redefined and week > min(week) over figure, false) as breaks_series,
        -- The week that holds the change is on neither side.
        not is_after and week + 7 <= changed_on as is_before
    from weeks
    window figure as (partition by changed_on, system, figure_id)
)

select
    system,
    changed_on,
    note,
    figure_id,
    count(*) filter (is_before) as weeks_before,
    count(*) filter (is_after) as weeks_after,
    avg(value) filter (is_before) as mean_before,
    avg(value) filter (is_after) as mean_after,
    case
        when count(distinct basis) = 1 then any_value(basis)
        else 'estimate'
    end as basis,
    bool_or(breaks_series) as is_redefined,
    -- Values of different definitions or bases are not subtracted.
    case
        when not bool_or(breaks_series) and count(distinct basis) = 1 then mean_after - mean_before
    end as difference
from compared
group by system, changed_on, note, figure_id

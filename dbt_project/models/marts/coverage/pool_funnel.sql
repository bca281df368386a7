with windows as (
    select
        path,
        max(window_days) as window_days
    from {{ ref('int_pool_paths') }}
    group by path
),

-- An item that matches no pattern is tested against the global window.
conditions as (
    select
        items.is_above_floor as passes_floor,
        windows.path is not null as passes_path,
        coalesce(
            items.age_days <= coalesce(windows.window_days, policy.global_window_days), false
        ) as passes_age,
        count(*) as items
    from {{ ref('item_exposure') }} as items
    left join windows on items.path = windows.path
    inner join {{ source('audit', 'policy') }} as policy on policy.has_coverage
    group by all
),

steps as (
    select
        1 as step,
        'path patterns' as condition,
        items,
        passes_path as passes,
        true as passes_earlier,
        passes_floor and passes_age as passes_others
    from conditions
    union all
    select
        2 as step,
        'importance or pain floor' as condition,
        items,
        passes_floor as passes,
        passes_path as passes_earlier,
        passes_path and passes_age as passes_others
    from conditions
    union all
    select
        3 as step,
        'age window' as condition,
        items,
        passes_age as passes,
        passes_path and passes_floor as passes_earlier,
        passes_path and passes_floor as passes_others
    from conditions
)

select
    step,
    condition,
    cast(sum(items * cast(not passes as integer)) as bigint) as failing,
    cast(sum(items * cast(passes_earlier and not passes as integer)) as bigint) as removed,
    cast(sum(items * cast(passes_earlier and passes as integer)) as bigint) as remaining,
    cast(sum(items * cast(passes_others and not passes as integer)) as bigint)
        as admitted_if_relaxed
from steps
group by step, condition

select
    surfaces.surface || '.result_levers' as evidence_id,
    case
        when today.surface is null then 'not_measurable'
        when today.caveat is not null then 'estimate'
        else 'exact'
    end as basis,
    case
        when today.surface is null
            then
                'No organic ' || surfaces.surface || ' of this week has ranks or scores. '
                || 'Log the results of each in order, with their scores.'
        else today.caveat
    end as reason
from {{ ref('int_surfaces') }} as surfaces
left join {{ ref('result_levers') }} as today on surfaces.surface = today.surface and today.step = 1

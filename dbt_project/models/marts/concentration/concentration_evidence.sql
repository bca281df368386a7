with weeks as (
    select
        surfaces.surface,
        surfaces.has_events,
        surfaces.last_event_at,
        week_summary.* exclude (surface),
        run.is_partial
    from {{ ref('int_surfaces') }} as surfaces
    left join {{ ref('week_summary') }} as week_summary on surfaces.surface = week_summary.surface
    cross join {{ source('audit', 'run') }} as run
)

{% set no_week %}
    case
        when has_events
            then 'The ' || surface || ' log has no request in this week. Its last before as-of '
                || 'is at ' || {{ instant_text('last_event_at') }} || '.'
        when surface = 'brief'
            then 'No brief is logged before as-of. Log the time and item ids of each brief.'
        else 'No search results are logged. Log the ids that each search returns.'
    end
{% endset %}
{% set no_last_week %}
    case
        when is_partial then 'A partial week is compared with no other.'
        else 'The log does not cover the whole week before.'
    end
{% endset %}

{{ evidence('week', 'requests > 0', no_week, per_surface=true) }}
from weeks
union all
{{ evidence('last_week', 'last_week_overlap is not null', no_last_week, per_surface=true) }}
from weeks
union all
{{ evidence(
    'probes',
    'probe_requests is not null',
    "'No probe rule is set. Set probes in the config, or pass --probes-without-agent.'",
    per_surface=true
) }}
from weeks
union all
select
    surface || '.request_ids' as evidence_id,
    case when inferred_requests > 0 then 'estimate' else 'exact' end as basis,
    case
        when inferred_requests > 0
            then 'Some rows have no request id, so their requests are inferred from log order.'
    end as reason
from weeks

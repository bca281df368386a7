with weeks as (
    select
        surfaces.surface,
        surfaces.has_events,
        surfaces.last_event_at,
        week_summary.* exclude (surface),
        run.is_partial,
        logs.reason as no_log,
        gaps.incomplete,
        gaps.unrecorded,
        (
            select min(blind_spots.note)
            from {{ ref('int_week_requests') }} as requests
            inner join {{ source('audit', 'blind_spots') }} as blind_spots
                on requests.source = blind_spots.kind and blind_spots.subject = 'empty_searches'
            where requests.surface = surfaces.surface and requests.surface = 'search'
        ) as omission
    from {{ ref('int_surfaces') }} as surfaces
    left join {{ ref('week_summary') }} as week_summary on surfaces.surface = week_summary.surface
    left join {{ ref('search_record_summary') }} as gaps on surfaces.surface = 'search'
    inner join {{ ref('exposure_evidence') }} as logs
        on logs.evidence_id = surfaces.surface || '.events'
    cross join {{ source('audit', 'run') }} as run
)

{% set no_week %}
    case
        when has_events
            then 'The ' || surface || ' log has no request in this week.' || coalesce(
                ' Its last before as-of is at ' || {{ instant_text('last_event_at') }} || '.', ''
            )
        else no_log
    end
{% endset %}
{% set no_last_week %}
    case
        when is_partial then 'A partial week is compared with no other.'
        else 'The log does not cover the whole week before.'
    end
{% endset %}

{{ evidence('week', 'requests is not null', no_week, per_surface=true) }}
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
{% for id, basis in [('results', 'lower_bound'), ('result_shares', 'estimate')] %}
    union all
    select
        surface || '.{{ id }}' as evidence_id,
        case
            {% if id == 'result_shares' %}when requests = 0 then 'not_measurable'{% endif %}
            when incomplete > 0 then '{{ basis }}'
            else 'exact'
        end as basis,
        case
            {% if id == 'result_shares' %}when requests = 0 then {{ no_week }}{% endif %}
            when incomplete > 0
                then format('The record lacks results of {:,} of the week''s searches.', incomplete)
        end as reason
    from weeks
{% endfor %}
{% for id, basis in [('requests', 'lower_bound'), ('common_items', 'upper_bound')] %}
    union all
    select
        surface || '.{{ id }}' as evidence_id,
        case
            when unrecorded > 0 or omission is not null then '{{ basis }}' else 'exact'
        end as basis,
        case
            when unrecorded > 0 then 'A search whose results were not recorded is left out.'
            else omission
        end as reason
    from weeks
{% endfor %}

{% set no_user = "'No request of the week names a user. Log the user_id of each request.'" %}

with omitted as (
    select min(blind_spots.note) as note
    from {{ source('audit', 'blind_spots') }} as blind_spots
    semi join {{ ref('int_event_logs') }} as logs on blind_spots.kind = logs.source
    where blind_spots.subject = 'empty_searches'
),

surfaces as (
    select
        summary.*,
        coalesce(weeks.reason, 'The week has only probes.') as no_week,
        omitted.note as omission,
        -- Whole seconds show a repeat only where there are more than chance explains.
        summary.repeated_requests > 0
        and not summary.is_within_chance
        and (not summary.has_whole_seconds or summary.unexplained_share > 0) as has_repeats,
        (
            select min(gaps.reason) from {{ ref('archive_gaps') }} as gaps
            where gaps.subject = 'searches' and gaps.is_in_week
        ) as searches_gap
    from {{ ref('request_summary') }} as summary
    left join {{ ref('concentration_evidence') }} as weeks
        on weeks.evidence_id = summary.surface || '.week'
    left join omitted on summary.surface = 'search' and not summary.shows_empty
),

owners as (
    select
        *,
        owners > 0 as has_owners,
        case
            when not has_owners
                then 'No item has an owner. Add an owner or user_id column to the items.'
            when users = 0
                then {{ no_user }}
            when only_empty is null
                then
                    'The user ids in the log are not the ids of the items'' owners. Map them with '
                    || '`owners.pattern` or `owners.aliases`.'
        end as no_match,
        (select bool_or(surfaces.has_repeats) from surfaces) as has_repeats,
        (select bool_or(surfaces.shows_empty and surfaces.searches_source is null) from surfaces)
        is true
        or (select bool_or(slots.verdict = 'empty') from {{ ref('user_slots') }} as slots)
        is true as shows_empty
    from {{ ref('owner_summary') }}
)

{% set no_empty -%}
    'The log shows no empty request of late, and may leave them out. Log those too.'
{%- endset %}
{% set repeated -%}
    format('The log repeats {:,} of the week''s requests.', repeated_requests)
{%- endset %}
{% set anonymous = "'Some requests name no user.'" %}
{# Each id, with its conditions in order. It is exact if none holds. #}
{% set of_surfaces = {
    'empty': [
        ('counted_requests is null', 'not_measurable', 'no_week'),
        ('omission is not null', 'not_measurable', 'omission'),
        ('not shows_empty', 'lower_bound', no_empty),
        ('uncounted_requests > 0', 'lower_bound', "'Some searches have no result count.'"),
        ('searches_source is not null and searches_gap is not null', 'lower_bound', 'searches_gap'),
    ],
    'logs_empty': [
        ('counted_requests is null', 'not_measurable', 'no_week'),
        ('not shows_empty', 'not_measurable', 'coalesce(omission, ' ~ no_empty ~ ')'),
        ('searches_source is not null and searches_gap is not null', 'estimate', 'searches_gap'),
    ],
    'repeats': [
        ('requests is null', 'not_measurable', 'no_week'),
        ('repeated_requests is null', 'not_measurable', "'The log has whole minutes. Log milliseconds.'"),
        ('has_whole_seconds', 'estimate', "'The log has whole seconds, so requests in one second count.'"),
    ],
    'logged_once': [('has_repeats', 'upper_bound', repeated)],
    'empty_logged_once': [('has_repeats and empty_requests > 0', 'upper_bound', repeated)],
    'shares_logged_once': [('has_repeats', 'estimate', repeated)],
} %}
{% set of_owners = {
    'owners': [('not has_owners', 'not_measurable', 'no_match')],
    'owners.users': [
        ('users = 0', 'not_measurable', no_user),
        ('has_anonymous_requests', 'lower_bound', anonymous),
    ],
    'owners.either': [
        ('not has_owners and users = 0', 'not_measurable', "'No item has an owner, and no request a user.'"),
        ('has_anonymous_requests', 'lower_bound', anonymous),
        ('users > 0 and not shows_empty', 'lower_bound', no_empty),
    ],
    'owners.matched': [('no_match is not null', 'not_measurable', 'no_match')],
    'owners.cross_logged_once': [
        ('cross_slots > 0 and has_repeats', 'upper_bound', "'The log repeats some requests.'"),
    ],
    'owners.empty': [
        ('users = 0', 'not_measurable', no_user),
        ('not shows_empty', 'not_measurable', no_empty),
        ('has_anonymous_requests', 'estimate', anonymous),
    ],
} %}

{% for table, prefix, ids in [
    ('surfaces', "surface || '.", of_surfaces), ('owners', "'", of_owners)
] %}
    {% for id, rules in ids.items() %}
        select
            {{ prefix }}{{ id }}' as evidence_id,
            case
                {% for condition, basis, reason in rules %}
                    when {{ condition }} then '{{ basis }}'
                {% endfor %}
                else 'exact'
            end as basis,
            case
                {% for condition, basis, reason in rules %}
                    when {{ condition }} then {{ reason }}
                {% endfor %}
            end as reason
        from {{ table }}
        union all
    {% endfor %}
{% endfor %}
{{ evidence('search.calls', 'coalesce(requests, counted_requests) > 0', 'no_week') }}
from surfaces
where surface = 'search'
union all
-- The table of owners is still shown where reach is not measurable, without that column.
select
    'owners.exposed' as evidence_id,
    replace(basis, 'not_measurable', 'exact') as basis,
    case when basis <> 'not_measurable' then reason end as reason
from {{ ref('exposure_evidence') }}
where evidence_id = 'exposure.reached'

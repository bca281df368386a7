with facts as (
    select
        uses.*,
        outcomes.names,
        outcomes.name,
        outcomes.listed,
        outcomes.outcomes,
        outcomes.joined,
        outcomes.has_arms,
        config.name as asked,
        exists(select 1 from {{ ref('int_event_logs') }}) as has_log,
        exists(select 1 from {{ ref('outcome_associations') }}) as has_associations,
        exists(
            select 1 from {{ ref('stg_holdouts') }} as holdouts
            where holdouts.is_withheld and holdouts.holdout_rate > 0
        ) as has_holdout,
        {% for subject in ['uses', 'outcomes'] %}
            'events' in (
                select seen.evidence from {{ source('audit', 'observations') }} as seen
                where seen.subject = '{{ subject }}'
            ) as reads_{{ subject }},
            (
                select min(gaps.reason) from {{ ref('archive_gaps') }} as gaps
                where gaps.subject = '{{ subject }}'
            ) as {{ subject }}_gap,
        {% endfor %}
        (
            select min(gaps.reason) from {{ ref('archive_gaps') }} as gaps
            where gaps.subject = 'uses' and gaps.is_in_week
        ) as week_gap
    from {{ source('audit', 'outcome') }} as config
    left join {{ ref('use_summary') }} as uses on true
    left join {{ ref('outcome_summary') }} as outcomes on true
)

{% set unknown = 'not_measurable' %}
{% set no_log = "'No request is logged for these to join. Add a serves source, or traces.'" %}
{% set no_uses = [
    (
        'not reads_uses and not reads_outcomes and matched_records is null', unknown,
        "'Nothing says which items were used, or how tasks turned out. Log used_ids with each '"
        ~ " || 'request, or add a uses or an outcomes source.'"
    ),
    (
        'matched_records is null', unknown,
        "'No use is on record. Log used_ids with each request, or add a uses source.'"
    ),
    ('not has_log', unknown, no_log),
] %}
{% set no_match = no_uses + [
    (
        'matched_records = 0', unknown,
        "'No use record has the id of a logged request. Log the same request_id in both.'"
    ),
    (
        'has_other_ids', unknown,
        "'No used id is among the ids served to its request. Log the same item ids in both.'"
    ),
] %}
{% set no_week = no_match + [
    ('recorded_requests = 0', unknown, "'No request of this week has a use record.'"),
] %}
{% set strays = "'Most of the used ids are not among those served to their request.'" %}
{% set no_outcomes = [
    (
        'names is null and reads_outcomes', unknown,
        "'The outcomes source has no row before as-of.'"
    ),
    ('names is null', unknown, "'No outcome is on record. Add an outcomes source.'"),
] %}
{% set unchosen = no_outcomes + [
    (
        'name is null and asked is null', unknown,
        "'There are several outcomes (' || listed || '). Set outcomes.name in the config to one.'"
    ),
    (
        'name is null', unknown,
        "'The config asks for the outcome ' || asked || ', and those on record are: ' || listed"
        ~ " || '. Set outcomes.name to one of them.'"
    ),
    ('outcomes = 0', unknown, "'No row of the outcome ' || name || ' has a value yet.'"),
] %}
{% set rules = {
    'use.records': no_uses + [('week_gap is not null', 'lower_bound', 'week_gap')],
    'use.ever': no_match + [('uses_gap is not null', 'lower_bound', 'uses_gap')],
    'use.week': no_week + [
        ('unserved_uses > served_uses', 'lower_bound', strays),
        ('week_gap is not null', 'lower_bound', 'week_gap'),
    ],
    'use.shares': no_week + [
        ('unserved_uses > served_uses', 'estimate', strays),
        ('uses_gap is not null', 'estimate', 'uses_gap'),
    ],
    'use.tokens': [
        ('is_estimated', 'estimate', "'Where the source counts no tokens, they are bytes / 4.'"),
    ],
    'outcomes.names': no_outcomes,
    'outcomes.count': unchosen + [('outcomes_gap is not null', 'lower_bound', 'outcomes_gap')],
    'outcomes.values': unchosen + [('outcomes_gap is not null', 'estimate', 'outcomes_gap')],
    'outcomes.join': unchosen + [
        ('not has_log', unknown, no_log),
        ('has_arms and joined = 0', unknown, "'The units of the trial are not ids in the log.'"),
    ],
    'outcomes.associations': unchosen + [
        ('has_holdout', unknown, "'A holdout ran, so the report gives effects in their place.'"),
        ('not has_log', unknown, no_log),
        ('not has_associations', unknown, "'No comparison has 10 joined outcomes on each side yet.'"),
    ],
} %}

{% for id, cases in rules.items() %}
    select
        '{{ id }}' as evidence_id,
        case
            {% for condition, basis, reason in cases %}
                when {{ condition }} then '{{ basis }}'
            {% endfor %}
            else 'exact'
        end as basis,
        case
            {% for condition, basis, reason in cases %}
                when {{ condition }} then {{ reason }}
            {% endfor %}
        end as reason
    from facts
    {% if not loop.last %}union all{% endif %}
{% endfor %}

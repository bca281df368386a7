{# What a gap in each log does to each kind of evidence, and where the gap must lie to do it. #}
{% set effects = [
    ('surface', 'ever', 'lower_bound', ['S.events']),
    ('surface', 'uncounted', 'lower_bound', ['S.reach', 'S.history', 'exposure.reached']),
    ('surface', 'uncounted', 'upper_bound', ['exposure.unreached']),
    ('surface', 'uncounted', 'estimate', ['exposure.described']),
    ('surface', 'week', 'lower_bound', ['S.results', 'S.requests']),
    ('surface', 'week', 'estimate', ['S.result_shares']),
    ('surface', 'last week', 'estimate', ['S.last_week']),
    ('surface', 'week', 'comparison', ['delivery']),
    ('brief', 'ever', 'upper_bound', ['brief.unserved']),
    ('brief', 'week', 'estimate', ['replay.run', 'replay.states']),
    ('deliveries', 'week', 'comparison', ['delivery']),
    ('shadow', 'week', 'estimate', ['shadow']),
    ('searches', 'week', 'estimate', ['retrieval.calls', 'retrieval.asked', 'retrieval.modes', 'retrieval.time']),
    ('surface', 'lost', 'estimate', ['holdout', 'holdout.items']),
    ('outcomes', 'lost', 'estimate', ['holdout', 'holdout.items', 'trial']),
    ('surface', 'expired', 'lower_bound', ['holdout.logged']),
    ('outcomes', 'expired', 'lower_bound', ['trial.logged']),
    ('rejects', 'ever', 'lower_bound', ['extract.rejects']),
] %}

with effects (log, reach, basis, evidence_id) as (
    values
    {% for log, reach, basis, ids in effects %}
        {% set is_last = loop.last %}
        {% for id in ids %}
            {% set comma = '' if is_last and loop.last else ',' %}
            ('{{ log }}', '{{ reach }}', '{{ basis }}', '{{ id }}'){{ comma }}
        {% endfor %}
    {% endfor %}
),

weakened as (
    select
        replace(effects.evidence_id, 'S.', gaps.subject || '.') as evidence_id,
        case
            -- With whole files missing on one side, the comparison would blame the system.
            when
                effects.basis = 'comparison'
                and gaps.cause in (
                    'cut', 'damaged', 'dropped', 'limited', 'skipped', 'unopened', 'waiting'
                )
                then 'not_measurable'
            when effects.basis = 'comparison' or gaps.may_overcount then 'estimate'
            else effects.basis
        end as basis,
        gaps.reason
    from {{ ref('archive_gaps') }} as gaps
    left join {{ ref('int_surfaces') }} as surfaces on gaps.subject = surfaces.surface
    inner join effects
        on effects.log = gaps.subject or (effects.log = 'surface' and surfaces.surface is not null)
    where
        case effects.reach
            when 'week' then gaps.is_in_week
            when 'last week' then gaps.is_in_last_week
            -- Where there is a counter, reach rests on it and not on the log.
            when 'uncounted' then not surfaces.has_counter
            -- A day with no log has no draws, and takes nothing from those of other days.
            when 'lost' then gaps.cause not in ('removed', 'stopped')
            when 'expired' then gaps.cause = 'expired'
            else true
        end
        -- Deliveries are compared only with the requests that there are.
        and (
            effects.basis <> 'comparison'
            or (
                gaps.cause not in ('removed', 'stopped')
                and 'deliveries' in (
                    select seen.subject from {{ source('audit', 'observations') }} as seen
                )
            )
        )
)

select
    evidence_id,
    basis,
    array_to_string(list(distinct reason order by reason)[:3], ' ') as reason
from weakened
group by evidence_id, basis
union all
select
    'extract.rejects' as evidence_id,
    'exact' as basis,
    cast(null as varchar) as reason

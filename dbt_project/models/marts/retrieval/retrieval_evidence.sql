{% set unknown %}
    'Nothing shows which ranking served this week''s searches; a flag that stays set under '
    || 'fallback cannot. Log the mode asked for and the mode used, or set up the canary.'
{% endset %}

with facts as (
    select
        log.*,
        canary.calls as canary_calls,
        canary.paraphrases,
        case
            when log.semantic_calls > 0 and log.semantic_calls = log.failed_calls
                then 'Every search that asked for semantic ranking ended in an error.'
            when log.calls_with_mode > 0 and log.semantic_calls = 0
                then
                    'No logged search says that it asked for semantic ranking. If all do, set '
                    || 'retrieval.expects_semantic.'
            when canary.calls > 0
                then 'No logged search of this week says which ranking it asked for and got.'
            else {{ unknown }}
        end as no_mode,
        case
            when canary.calls > 0 then 'The canary could judge no paraphrase: ' || verdict || '.'
            when log.judged_calls > 0 then 'No canary has run for this week.'
            else no_mode
        end as no_canary,
        'Of the logged searches, ' || log.unclear_calls || ' do not say which ranking they asked '
        || 'for or got.' as unclear,
        log.judged_calls + log.failed_calls > 0 as has_modes,
        case
            when not has_modes or log.semantic_p95_s is null then 'not_measurable'
            when log.is_p95_censored then 'lower_bound'
            when log.unclear_calls > 0 then 'estimate'
            when log.timeout_s is null and log.other_fallback_calls > 0 then 'estimate'
            else 'exact'
        end as time_basis,
        case
            when not has_modes then no_mode
            when log.semantic_p95_s is null
                then
                    'No timed call finished the semantic path, or is known to have run into '
                    || 'retrieval.timeout_s.'
            when log.is_p95_censored
                then 'Calls were cut off, so the semantic path takes longer than the log can show.'
            when log.unclear_calls > 0 then unclear
            when time_basis = 'estimate'
                then 'Calls that fell back are left out. Set retrieval.timeout_s to count them.'
        end as time_reason
    from {{ ref('retrieval_summary') }} as log
    cross join {{ ref('canary_summary') }} as canary
)

{{ evidence('retrieval.calls', 'calls > 0', 'no_mode') }}
from facts
union all
{{ evidence('retrieval.asked', 'has_modes', 'no_mode') }}
from facts
union all
select
    'retrieval.modes' as evidence_id,
    case
        when judged_calls = 0 then 'not_measurable'
        when unclear_calls > 0 then 'estimate'
        else 'exact'
    end as basis,
    case when judged_calls = 0 then no_mode when unclear_calls > 0 then unclear end as reason
from facts
union all
{{ evidence(
    'retrieval.timeout',
    'timeout_s is not null',
    "'The timeout in front of semantic search is not known. Set retrieval.timeout_s.'"
) }}
from facts
union all
select
    'retrieval.time' as evidence_id,
    time_basis as basis,
    time_reason as reason
from facts
union all
select
    'retrieval.headroom' as evidence_id,
    replace(time_basis, 'lower_bound', 'upper_bound') as basis,
    time_reason as reason
from facts
union all
{{ evidence('canary', 'canary_calls > 0', 'no_canary') }}
from facts
union all
{{ evidence('canary.judged', 'paraphrases > 0', 'no_canary') }}
from facts
union all
{{ evidence('retrieval.either', 'judged_calls + paraphrases > 0', 'no_canary') }}
from facts
union all
{{ evidence('retrieval.answers', 'has_modes or canary_calls > 0', 'no_mode') }}
from facts

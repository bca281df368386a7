{% set fewest_calls = 20 %}

select
    'log' as witness,
    'the week' as period,
    judged_calls as calls,
    fallback_calls,
    censored_calls,
    fallback_share
from {{ ref('retrieval_summary') }}
where judged_calls > 0
union all
-- One bad day can hide in a busy week.
select
    'log' as witness,
    cast(day as varchar) as period,
    judged_calls as calls,
    fallback_calls,
    censored_calls,
    fallback_share
from {{ ref('retrieval_days') }}
where judged_calls >= {{ fewest_calls }}
union all
-- Embeddings miss a paraphrase now and then, so the run's verdict counts, and not each miss.
select
    'canary' as witness,
    ran as period,
    paraphrases as calls,
    paraphrases - paraphrases_found as fallback_calls,
    null as censored_calls,
    cast(verdict = 'lexical only' as double) as fallback_share
from {{ ref('canary_summary') }}
where paraphrases > 0

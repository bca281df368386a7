with facts as (
    select
        exists(select 1 from {{ ref('int_vectors') }}) as has_vectors,
        exists(
            select 1 from {{ ref('int_vectors') }} as vectors
            where vectors.family is not null or vectors.model is not null or vectors.is_expected
        ) as tells_models,
        exists(select 1 from {{ ref('stg_index_trials') }}) as has_trials,
        exists(
            select 1 from {{ source('audit', 'observations') }} as seen
            where seen.evidence = 'texts'
        ) as has_texts,
        exists(select 1 from {{ ref('int_pairs') }}) as is_judged
)

{{ evidence(
    'vectors', 'has_vectors', "'No source has the items'' vectors. Add the vector store.'"
) }}
from facts
union all
{{ evidence(
    'vectors.models',
    'tells_models',
    "'No vector is faulty in itself. Telling another model''s takes 20, with their texts.'"
) }}
from facts
union all
{{ evidence(
    'vectors.trials', 'has_trials', "'No source has an approximate index that can be tried.'"
) }}
from facts
union all
{{ evidence(
    'texts', 'has_texts', "'No source has the items'' text. Add the store, with its text.'"
) }}
from facts
union all
select
    'judge' as evidence_id,
    if(is_judged, 'estimate', 'not_measurable') as basis,
    if(
        is_judged,
        'These are a small model''s opinions, of the pairs that it has judged.',
        'Conflicts were not looked for. That takes texts, and judge.model in the config.'
    ) as reason
from facts

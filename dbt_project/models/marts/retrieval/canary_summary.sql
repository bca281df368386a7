with counts as (
    select
        count(*) as calls,
        count(error) as errors,
        min(searched_at) as ran_at,
        count(*) filter (where query = 'control') as controls,
        count(*) filter (where query = 'control' and outcome = 'found') as controls_found,
        count(*) filter (where query = 'paraphrase' and outcome <> 'not judged') as paraphrases,
        count(*) filter (where query = 'paraphrase' and outcome = 'found') as paraphrases_found,
        median(latency_s) filter (where query = 'paraphrase' and error is null) as latency_p50_s
    from {{ ref('canary_calls') }}
),

echoed as (
    select distinct serves.item_id
    from {{ ref('stg_serves') }} as serves
    semi join {{ ref('int_canary_echoes') }} as echoes on serves.request_id = echoes.request_id
    where serves.surface = 'search' and serves.source not in {{ kinds_with('is_canary') }}
),

searched as (
    select item_id from {{ ref('int_serve_totals') }}
    where surface = 'search'
),

unreached as (
    select echoed.item_id from echoed
    anti join searched on echoed.item_id = searched.item_id
)

select
    *,
    {{ instant_text('ran_at') }} as ran,
    {{ ratio('controls_found', 'controls') }} as control_share,
    {{ ratio('paraphrases_found', 'paraphrases') }} as paraphrase_share,
    case
        when paraphrase_share >= {{ setting('canary.min_hit_share') }} then 'semantic works'
        when paraphrases > 0 then 'lexical only'
        when controls_found > 0 then 'inconclusive'
        when calls > 0 then 'down'
    end as verdict,
    case
        when exists (select 1 from searched) or exists (select 1 from echoed)
            then (select count(*) from unreached)
    end as only_canary_items
from counts

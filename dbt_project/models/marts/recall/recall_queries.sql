{# Fewer labelled questions than this say less of a lever's cost than the generated queries do. #}
{% set fewest_labelled = 20 %}

with asked as (
    select
        recall.* replace (coalesce(recall.score, recall.deep_score) as score),
        recall.rank is not null as is_found,
        max(recall.results) over () as todays_k,
        mode(recall.is_distance) over () as are_distances
    from {{ ref('stg_recall') }} as recall
    semi join {{ source('audit', 'recall_run') }} as run on recall.run_id = run.run_id
    where recall.state <> 'gone' and recall.origin <> 'respelt'
),

-- The deeper search has no threshold, so today's shows only in what the usual one left out.
compared as (
    select
        *,
        if(are_distances, -score, score) as merit,
        not is_found and merit < min(merit) filter (where is_found) over () as is_below_found
    from asked
),

judged as (
    select
        *,
        case
            when is_found then 'found'
            when state = 'deleted' then 'deleted'
            when error is not null then 'error'
            when is_below_found and bool_or(is_below_found and deep_rank <= todays_k) over ()
                then 'under the threshold'
            when deep_rank <= todays_k then 'filtered out'
            when deep_rank is not null then 'ranked too low'
            else 'not returned'
        end as outcome,
        count(*) filter (where origin = 'labelled') over () as labelled,
        count(*) filter (where origin = 'generated') over () as generated
    from compared
)

select
    query_id,
    origin,
    item_id,
    user_id,
    owner_id,
    kind,
    created_at,
    is_found,
    outcome,
    case when outcome <> 'filtered out' then coalesce(rank, deep_rank) end as place,
    score,
    are_distances as is_distance,
    found_ids,
    todays_k,
    greatest(todays_k, max(depth) over ()) as reach,
    (origin = 'labelled') = (labelled >= {{ fewest_labelled }} or generated = 0) as judges_levers,
    error
from judged

with queries as (
    select * from {{ ref('recall_queries') }}
),

retired as (
    select coalesce(list(item_id), []) as item_ids
    from {{ ref('actions') }}
    where action = 'retire'
),

counts as (
    select
        {% for origin in ['generated', 'labelled'] %}
            count(*) filter (where origin = '{{ origin }}') as {{ origin }}_queries,
            count(*) filter (where origin = '{{ origin }}' and is_found) as {{ origin }}_found,
        {% endfor %}
        count(*) filter (where outcome = 'deleted') as deleted_questions,
        count(*) filter (
            where origin = 'labelled' and is_found
            and list_has_all((select retired.item_ids from retired), found_ids)
        ) as retired_questions
    from queries
)

select
    counts.generated_queries,
    counts.generated_found,
    {{ ratio('counts.generated_found', 'counts.generated_queries') }} as generated_share,
    counts.labelled_queries,
    counts.labelled_found,
    {{ ratio('counts.labelled_found', 'counts.labelled_queries') }} as labelled_share,
    counts.deleted_questions,
    (
        select {{ instant_text("date_trunc('second', run.ran_at)") }}
        from {{ source('audit', 'recall_run') }} as run
    ) as ran,
    -- A merge leaves a copy, which counts as found. No query is generated for a stale item.
    case
        when counts.labelled_queries > 0 then counts.retired_questions / counts.labelled_queries
        when counts.generated_queries > 0 and len(retired.item_ids) = 0 then 0
    end as clean_up_lost_share
from counts
cross join retired

select
    recall.item_id,
    tests.origin,
    tests.test,
    recall.user_id,
    recall.kind,
    cast(recall.created_at as date) as written_on,
    coalesce(queries.outcome, if(recall.state = 'gone', 'deleted', 'not returned')) as outcome,
    queries.place,
    tests.lost,
    tests.says,
    tests.shared_by,
    tests.shared
from {{ source('audit', 'recall_tests') }} as tests
inner join {{ source('audit', 'recall_lost') }} as lost
    on tests.origin = lost.origin and tests.test = lost.test
inner join {{ ref('stg_recall') }} as recall on lost.query_id = recall.query_id
inner join {{ source('audit', 'recall_run') }} as run on recall.run_id = run.run_id
left join {{ ref('recall_queries') }} as queries on lost.query_id = queries.query_id
where tests.is_drop

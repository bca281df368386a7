{% set no_run = "'No canary has measured recall for this week. No log shows what a search should "
    ~ "have found, so set up the canary, which asks it: `memcensus init . --canary`.'" %}

with facts as (
    select
        count(*) as queries,
        count(*) filter (where origin = 'generated') as generated,
        count(*) filter (where origin = 'labelled') as labelled,
        exists(select 1 from {{ source('audit', 'recall_tests') }}) as is_compared
    from {{ ref('recall_queries') }}
)

{{ evidence('recall.run', 'queries > 0', no_run) }}
from facts
union all
select
    'recall.generated' as evidence_id,
    if(generated > 0, 'estimate', 'not_measurable') as basis,
    case
        when generated > 0
            then 'Generated queries detect a change, and do not estimate the recall of real ones.'
        when queries > 0 then 'The canary made no query of its own. Set canary.sample.'
        else {{ no_run }}
    end as reason
from facts
union all
{{ evidence(
    'recall.labelled',
    'labelled > 0',
    "if(queries > 0, 'The canary has no labelled questions. Give them as canary.queries.', "
    ~ no_run ~ ")"
) }}
from facts
union all
{{ evidence(
    'recall.compared',
    'is_compared',
    "if(queries > 0, 'No earlier run of the canary has these queries. The next is compared with "
    ~ "this one.', " ~ no_run ~ ")"
) }}
from facts

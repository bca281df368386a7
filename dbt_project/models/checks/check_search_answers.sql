select
    'log' as witness,
    semantic_calls as calls,
    failed_calls,
    {{ ratio('failed_calls', 'semantic_calls') }} as failed_share
from {{ ref('retrieval_summary') }}
where judged_calls + failed_calls > 0
union all
select
    'canary' as witness,
    calls,
    case when verdict = 'down' then calls else errors end as failed_calls,
    {{ ratio('failed_calls', 'calls') }} as failed_share
from {{ ref('canary_summary') }}
where calls > 0

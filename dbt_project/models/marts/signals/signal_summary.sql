select
    count(*) as watched,
    (
        select count(*) from {{ ref('signal_changes') }} as changes
        where changes.verdict = 'worse')
        as worse,
    (
        select count(*) from {{ ref('signal_changes') }} as changes
        where changes.verdict <> 'worse')
        as other
from (
    select 1 from {{ ref('daily_signals') }}
    group by signal, segment
    having count(*) >= 7 and sum(count) >= 20
)

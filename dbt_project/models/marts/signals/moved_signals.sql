with changes as (
    select * from {{ ref('signal_changes') }}
    qualify row_number() over (order by verdict desc, shape asc, z desc, signal asc) <= 4
)

select
    signals.day,
    signals.value,
    changes.since_day,
    changes.verdict,
    signals.label || if(signals.segment = '', '', ', ' || signals.segment) as label
from {{ ref('daily_signals') }} as signals
inner join changes on signals.signal = changes.signal and signals.segment = changes.segment
where signals.day >= changes.since_day - 28

select
    baseline_as_of,
    baseline_items,
    deleted,
    reingested,
    lost,
    {{ ratio('lost', 'baseline_items') }} as lost_share
from {{ ref('history_summary') }}

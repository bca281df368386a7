select
    holdouts.request_id,
    holdouts.session_id,
    -- A log with a row for each item repeats what the request withheld.
    min(holdouts.requested_at) as requested_at,
    holdouts.item_id,
    holdouts.is_withheld,
    holdouts.holdout_rate,
    holdouts.design,
    holdouts.source
from {{ source('archive', 'holdouts') }} as holdouts
inner join {{ source('audit', 'run') }} as run on holdouts.requested_at < run.as_of
group by all

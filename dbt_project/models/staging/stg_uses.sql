with settled as (
    select uses.*
    from {{ source('archive', 'uses') }} as uses
    inner join {{ source('audit', 'run') }} as run on coalesce(uses.used_at < run.as_of, true)
    -- Of two verdicts on one use, the one that its source still gives counts.
    qualify uses.last_load_id = max(uses.last_load_id) over (
        partition by uses.source, uses.request_id, uses.item_id, uses.used_at
    )
)

select distinct
    request_id,
    case when is_used is not false then item_id end as item_id,
    used_at,
    coalesce(origin, 'logged') as origin
from settled

-- The evidence against an item stays, so its finding ends when the item is gone.
with recent as (
    select sums.subject as item_id
    from {{ ref('int_holdout_sums') }} as sums
    inner join {{ source('audit', 'run') }} as run on sums.last_at >= run.week_start
    where sums.scope = 'item'
),

gone as (
    select changes.item_id
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
    anti join {{ ref('int_live_items') }} as live on changes.item_id = live.item_id
)

select
    effects.item_id,
    effects.kept,
    effects.withheld,
    effects.effect,
    effects.low,
    effects.high,
    cast(effects.verdict = 'hurts' as integer) as faults,
    effects.in_words
from {{ ref('item_effects') }} as effects
left join {{ ref('int_live_items') }} as live on effects.item_id = live.item_id
anti join gone on effects.item_id = gone.item_id
where
    effects.verdict = 'hurts'
    and (live.item_id is not null or effects.item_id in (select recent.item_id from recent))

{% set fewest_requests = 20 %}

-- With few requests, being in all of them is no evidence.
select
    week_items.item_id,
    week_items.path,
    week_items.organic_request_share,
    week_items.slot_share,
    week_items.days_since_last_access,
    ranks.rank as salience_rank,
    ranks.rank_without_access_best
from {{ ref('week_items') }} as week_items
inner join {{ ref('week_summary') }} as weeks on week_items.surface = weeks.surface
left join {{ ref('salience_ranks') }} as ranks on week_items.item_id = ranks.item_id
where
    week_items.surface = 'brief'
    and coalesce(weeks.organic_requests, weeks.requests) >= {{ fewest_requests }}
    -- Some systems deliver their whole index in every session, by design.
    and week_items.item_id not in (
        select serves.item_id from {{ ref('int_serves') }} as serves
        where serves.source in {{ kinds_with('delivers_whole_index') }} and serves.surface = 'brief'
    )

{% set fewest_items = 5 %}
{% set grace_hours = 24 %}

with counters as (
    select * from {{ ref('int_item_counters') }}
),

stores as (
    select * from counters
    where store_entries is not null
),

-- The week alone, so that a mended counter passes. The grace is for counters written in batches.
returned as (
    select distinct
        coalesce(requests.agent, '(unnamed)') as agent,
        serves.item_id
    from {{ ref('int_week_serves') }} as serves
    inner join {{ ref('int_week_requests') }} as requests
        on serves.surface = requests.surface and serves.request_id = requests.request_id
    inner join {{ source('audit', 'run') }} as run
        on serves.requested_at < run.snapshot_as_of - interval {{ grace_hours }} hour
    where serves.surface = 'search' and not serves.is_probe and not run.is_late
),

compared as (
    select
        counters.counter,
        returned.agent,
        count(*) as returned_items,
        count(*) filter (where counters.recalls = 0) as uncounted_items,
        min(counters.item_id) filter (where counters.recalls = 0) as example_item_id,
        list(counters.item_id) filter (where counters.recalls = 0) as item_ids
    from returned
    inner join counters on returned.item_id = counters.item_id
    where counters.recalls is not null
    group by all
)

select
    compared.* exclude (item_ids),
    case
        -- Many agents with a few items each can show it too.
        when
            compared.uncounted_items >= {{ fewest_items }}
            or sum(compared.uncounted_items) over by_counter
            >= greatest({{ fewest_items }}, sum(compared.returned_items) over by_counter / 2)
            then {{ ratio('compared.uncounted_items', 'compared.returned_items') }}
        else 0
    end as uncounted_share,
    case when stores.is_store_full then stores.store_entries end as full_store_entries,
    unnest(coalesce(compared.item_ids, [null])) as item_id
from compared
left join stores on compared.counter = stores.counter
window by_counter as (partition by compared.counter)

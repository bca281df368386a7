{% set fewest_ids = 3 %}

with stored as (
    select distinct changes.item_id
    from {{ ref('stg_item_changes') }} as changes
    inner join {{ source('audit', 'run') }} as run on changes.snapshot_id <= run.snapshot_id
),

served as (
    select distinct
        totals.surface,
        totals.item_id,
        stored.item_id is not null as is_known
    from {{ ref('int_serve_totals') }} as totals
    left join stored on totals.item_id = stored.item_id
),

-- 7 for 007, 7.0 for 7, or another letter case: what an export does to an id.
near_misses as (
    select
        served.surface,
        count(distinct served.item_id) as ids,
        min(served.item_id) as served_example,
        arg_min(stored.item_id, served.item_id) as stored_example
    from served
    inner join stored on {{ loose_id('served.item_id') }} = {{ loose_id('stored.item_id') }}
    where not served.is_known
    group by served.surface
),

corpus as (
    select
        count(*) as items,
        min(item_id) as example
    from stored
),

counts as (
    select
        surface,
        count(*) as served_ids,
        count(*) filter (where is_known) as known_ids,
        min(item_id) filter (where not is_known) as example,
        coalesce({{ setting('checks.served_ids_match.threshold') }}, 0) as least_share
    from served
    group by surface
)

select
    counts.surface,
    counts.served_ids,
    counts.known_ids,
    coalesce(near_misses.ids, 0) as misspelt_ids,
    coalesce(near_misses.served_example, counts.example) as served_example,
    coalesce(near_misses.stored_example, corpus.example) as stored_example,
    -- A log that holds much of the corpus shares its ids, however many others have been deleted.
    (
        counts.served_ids >= {{ fewest_ids }}
        and counts.known_ids < counts.least_share * counts.served_ids
        and counts.known_ids < corpus.items / 2
    )
    or (counts.least_share > 0 and misspelt_ids > 0.1 * counts.served_ids) as is_mismatched
from counts
inner join corpus on corpus.items > 0
left join near_misses on counts.surface = near_misses.surface

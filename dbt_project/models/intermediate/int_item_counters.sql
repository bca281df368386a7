{{ config(materialized='view') }}

with changes as (
    {{ up_to_snapshot(ref('stg_item_details'), ['item_id']) }}
)

select
    item_id,
    'access counter' as counter,
    access_count as recalls,
    null as agent,
    null as store_entries,
    null as is_store_full,
    null as store_since,
    null as store_touched_at,
    null as store_recalled_at
from {{ ref('int_live_items') }}
where
    access_count is not null
    and exists (
        select 1 from {{ ref('int_surfaces') }} as surfaces
        where surfaces.surface = 'search' and (surfaces.has_counter or surfaces.has_dead_counter)
    )
union all
select
    item_id,
    'recall store of ' || {{ attribute('$.agent') }} as counter,
    {{ attribute('$.recalls', 'bigint') }} as recalls,
    {{ attribute('$.agent') }} as agent,
    {{ attribute('$.recall_store.entries', 'bigint') }} as store_entries,
    {{ attribute('$.recall_store.is_full', 'boolean') }} as is_store_full,
    cast({{ attribute('$.recall_store.since') }} as timestamp) as store_since,
    cast({{ attribute('$.recall_store.touched_at') }} as timestamp) as store_touched_at,
    cast({{ attribute('$.recall_store.recalled_at') }} as timestamp) as store_recalled_at
from (
    -- Another source's attributes need not be JSON, and must not reach the casts above.
    select
        item_id,
        case when source in {{ kinds_with('keeps_recall_store') }} then attributes end as attributes
    from changes
    where is_current and attributes is not null
) as counted
where {{ attribute('$.agent') }} is not null

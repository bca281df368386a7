with delivered as (
    select distinct deliveries.item_id
    from {{ ref('stg_deliveries') }} as deliveries
    inner join {{ source('audit', 'run') }} as run
        on coalesce(deliveries.delivered_at < run.as_of, true)
),

cut as (
    select distinct serves.item_id
    from {{ ref('stg_serves') }} as serves
    inner join {{ source('audit', 'run') }} as run on serves.served_at < run.as_of
    where serves.is_cut
),

items as (
    select
        exposure.kind,
        exposure.is_exposed or cut.item_id is not null as is_selected,
        coalesce(details.owner_id, '(none)') as owner,
        delivered.item_id is not null as is_delivered,
        uses.recorded_slots,
        uses.used_slots
    from {{ ref('item_exposure') }} as exposure
    inner join {{ ref('int_live_item_details') }} as details on exposure.item_id = details.item_id
    left join delivered on exposure.item_id = delivered.item_id
    left join cut on exposure.item_id = cut.item_id
    left join {{ ref('item_use') }} as uses on exposure.item_id = uses.item_id
    where exists (select 1 from {{ ref('item_use') }})
),

grouped as (
    select
        case
            when grouping(kind) = 0 then 'kind' when grouping(owner) = 0 then 'owner' else 'all'
        end as grouped_by,
        coalesce(kind, owner, 'all') as name,
        count(*) as stored,
        count(*) filter (where is_selected) as selected,
        case
            when (select count(*) from delivered) > 0 then count(*) filter (where is_delivered)
        end as delivered,
        count(recorded_slots) as recorded,
        -- With no use record, a group's use is unknown.
        case when recorded > 0 then count(*) filter (where used_slots > 0) end as used,
        {{ ratio('sum(used_slots)', 'sum(recorded_slots)') }} as used_slot_share
    from items
    group by grouping sets ((), (kind), (owner))
    having count(*) > 0
)

select * from grouped
-- One group alone would repeat the total.
qualify grouped_by = 'all' or count(*) over (partition by grouped_by) > 1

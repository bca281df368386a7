with run as (
    select * from {{ source('audit', 'run') }}
    where baseline_id is not null
),

changes as not materialized (
    select * from {{ ref('stg_item_details') }}
),

-- The baseline may have been loaded after the snapshot, as a backup is.
touched as (
    select distinct changes.item_id
    from changes
    inner join run
        on
            changes.snapshot_id > least(run.baseline_id, run.snapshot_id)
            and changes.snapshot_id <= greatest(run.baseline_id, run.snapshot_id)
),

states as (
    select
        changes.item_id,
        {% for name, load in [('earlier', 'baseline_id'), ('later', 'snapshot_id')] %}
            arg_max_null(changes.kind, changes.snapshot_id)
            filter (where changes.snapshot_id <= run.{{ load }}) as {{ name }}_kind,
        {% endfor %}
        coalesce(
            arg_max(changes.change, changes.snapshot_id)
            filter (where changes.snapshot_id <= run.snapshot_id) <> 'removed',
            false
        ) as is_listed
    from changes
    semi join touched on changes.item_id = touched.item_id
    cross join run
    group by changes.item_id
),

gone as (
    select
        week.item_id,
        week.is_replaced
    from {{ ref('week_item_changes') }} as week
    inner join states on week.item_id = states.item_id
    where week.is_deleted and not states.is_listed
),

last_seen as (
    select changes.* from changes
    semi join gone on changes.item_id = gone.item_id
    cross join run
    where
        changes.change <> 'removed'
        and changes.snapshot_id <= greatest(run.baseline_id, run.snapshot_id)
    qualify row_number() over (partition by changes.item_id order by changes.snapshot_id desc) = 1
)

select
    last_seen.item_id,
    last_seen.path,
    true as has_vanished,
    last_seen.kind as earlier_kind,
    cast(null as varchar) as later_kind,
    gone.is_replaced or stale.item_id is not null as is_explained
from last_seen
inner join gone on last_seen.item_id = gone.item_id
left join {{ ref('int_stale_items') }} as stale on last_seen.item_id = stale.item_id
where
    last_seen.deleted_at is null
    and (
        last_seen.source in {{ sources_marking('tombstones') }}
        or last_seen.source in (
            select changes.source from changes
            where changes.deleted_at is not null
        )
    )
union all
select
    states.item_id,
    live.path,
    false as has_vanished,
    states.earlier_kind,
    states.later_kind,
    false as is_explained
from states
inner join {{ ref('int_live_items') }} as live on states.item_id = live.item_id
anti join {{ ref('week_item_changes') }} as week on states.item_id = week.item_id and week.is_added
where states.earlier_kind <> states.later_kind

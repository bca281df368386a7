{% set most_comeback_weeks = 4 %}

with run as (
    select * from {{ source('audit', 'run') }}
),

-- Up to half of the logs' span, so that there is as much log before the cutoff as after it.
spans as (
    select
        run.as_of,
        {{ days_between('max(surfaces.observed_since)', 'run.as_of') }} as log_days,
        7 * nullif(least({{ most_comeback_weeks }}, cast(floor((log_days + 1) / 14) as bigint)), 0)
            as comeback_days
    from {{ ref('int_surfaces') }} as surfaces
    cross join run
    where surfaces.has_events
    group by run.as_of
),

records as (
    select
        item_id,
        min(first_served_at) as first_served_at,
        min(first_served_at) filter (where surface = 'search') as first_search_at,
        -- A counter does not say when it first rose.
        bool_or(slots is null) as is_untimed
    from {{ ref('int_item_records') }}
    group by item_id
),

items as (
    select
        exposure.is_exposed,
        exposure.is_above_floor,
        records.first_served_at,
        coalesce(exposure.created_at, exposure.dated_at) as stored_at,
        stored_at > run.as_of - interval {{ new_days() }} day as is_new,
        {{ is_established('details.role', 'stored_at', 'run.as_of') }} as is_established,
        spans.as_of - to_days(spans.comeback_days) as cutoff_at,
        coalesce(stored_at, details.updated_at) < cutoff_at
        and coalesce(records.first_served_at >= cutoff_at, true)
        and records.is_untimed is not true
        and details.role is null as is_dormant
    from {{ ref('item_exposure') }} as exposure
    inner join {{ ref('int_live_item_details') }} as details on exposure.item_id = details.item_id
    left join records on exposure.item_id = records.item_id
    cross join run
    left join spans on true
),

counts as (
    select
        case
            when count(stored_at) > 0 or count(*) = 0 then count(*) filter (where is_new)
        end as new_items,
        count(*) - count(stored_at) as undated_items,
        count(*) filter (where is_established) as established_items,
        count(*) filter (where is_established and is_above_floor) as established_floor_items,
        {% for name, condition in [('', 'true'), ('floor_', 'is_above_floor')] %}
            case
                when count(is_exposed) > 0
                    then count(*) filter (
                        where is_established and {{ condition }} and not is_exposed
                    )
            end as established_{{ name }}no_record,
        {% endfor %}
        case when count(cutoff_at) > 0 then count(*) filter (where is_dormant) end as dormant_items,
        case
            when count(cutoff_at) > 0 then count(first_served_at) filter (where is_dormant)
        end as comeback_items
    from items
),

counters as (
    select
        case
            when count(counters.recalls) > 0
                then count(*) filter (
                    where counters.recalls = 0 and records.first_search_at < run.snapshot_as_of
                )
        end as uncounted_items
    from {{ ref('int_item_counters') }} as counters
    left join records on counters.item_id = records.item_id
    cross join run
)

select
    counts.*,
    spans.comeback_days,
    {{ ratio('counts.established_no_record', 'counts.established_items') }}
        as established_no_record_share,
    {{ ratio('counts.comeback_items', 'counts.dormant_items') }} as comeback_share,
    case
        when
            exists (
                select 1 from {{ ref('int_surfaces') }} as surfaces
                where surfaces.surface = 'search' and surfaces.has_events
            )
            then counters.uncounted_items
    end as uncounted_items
from counts
cross join counters
left join spans on true

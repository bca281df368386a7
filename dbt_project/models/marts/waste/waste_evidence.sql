with store as (
    select
        *,
        superseded is not null as marks_supersession,
        expired is not null as marks_expiry,
        {{ has_marks('tombstones', ref('stg_item_details')) }} as marks_deletions
    from {{ ref('waste_summary') }}
),

weeks as (
    select
        surfaces.surface,
        week_waste.* exclude (surface)
    from {{ ref('int_surfaces') }} as surfaces
    left join {{ ref('week_waste') }} as week_waste on surfaces.surface = week_waste.surface
)

{% set no_content = "'No item has a content or a content_hash column to compare.'" %}
{% set no_supersession = "'No source says what replaces an item. Add a superseded_by column.'" %}

select
    'waste.duplicates' as evidence_id,
    case
        when hashed_items = 0 and live_items > 0 then 'not_measurable'
        when hashed_items < live_items then 'lower_bound'
        else 'exact'
    end as basis,
    case
        when hashed_items = 0 and live_items > 0 then {{ no_content }}
        when hashed_items < live_items then 'Some items have no content to compare.'
    end as reason
from store
union all
select
    'waste.owners' as evidence_id,
    case when unowned_duplicates > 0 then 'upper_bound' else 'exact' end as basis,
    case
        when unowned_duplicates > 0
            then 'The store names no owners, so equal text may be two users'' memories.'
    end as reason
from store
union all
select
    'waste.near_duplicates' as evidence_id,
    case when signed_items > 0 then 'estimate' else 'not_measurable' end as basis,
    case
        when signed_items > 0
            then 'Items are compared by a signature of their words, which knows nothing of meaning.'
        else 'No item has a signature. Its source makes none, or its texts are too short.'
    end as reason
from store
union all
{{ evidence('waste.superseded', 'marks_supersession', no_supersession) }}
from store
union all
{{ evidence(
    'waste.expired', 'marks_expiry', "'No source says when an item expires. Add expires_at to the items.'"
) }}
from store
union all
{{ evidence(
    'waste.stale',
    'marks_supersession or marks_expiry',
    "'No source says what replaces an item, or when it expires. Add superseded_by or expires_at.'"
) }}
from store
union all
{{ evidence(
    'waste.tombstones',
    'marks_deletions',
    "'The store does not mark its deletions, so a lost row looks like a deleted one.'"
) }}
from store
union all
{{ evidence('waste.kinds', 'typed_items > 0', "'No item has a kind.'") }}
from store
union all
{{ evidence(
    'waste.served',
    'exists (from ' ~ ref('week_items') ~ ' where is_live and organic_slots > 0)',
    "'No item of the store is logged as served in this week.'"
) }}
union all
select
    surface || '.contents' as evidence_id,
    case
        when compared_slots = 0 and slots > 0 then 'not_measurable'
        when compared_slots < slots then 'lower_bound'
        else 'exact'
    end as basis,
    case
        when compared_slots < slots
            then format('No snapshot has the content of {:,} of the slots.', slots - compared_slots)
    end as reason
from weeks
union all
select
    surface || '.replacement_times' as evidence_id,
    case when undated_slots > 0 then 'lower_bound' else 'exact' end as basis,
    case
        when undated_slots > 0
            then 'Some replacements have no date, and count from the snapshot that showed them.'
    end as reason
from weeks
{% for id, basis in [('tokens', 'lower_bound'), ('token_shares', 'estimate')] %}
    union all
    select
        surface || '.{{ id }}' as evidence_id,
        case
            when sized_slots = 0 and slots > 0 then 'not_measurable'
            when is_estimated then 'estimate'
            when sized_slots < slots then '{{ basis }}'
            else 'exact'
        end as basis,
        nullif(concat_ws(
            ' ',
            case
                when is_estimated
                    then 'Tokens are estimated as bytes / 4, for a whole item or one of its chunks.'
            end,
            case
                when sized_slots < slots
                    then format('The size of {:,} of the slots is not known.', slots - sized_slots)
            end
        ), '') as reason
    from weeks
{% endfor %}
union all
select
    'waste.savings' as evidence_id,
    'estimate' as basis,
    'It is what the week''s requests spent on these items. Others may take the slots.' as reason

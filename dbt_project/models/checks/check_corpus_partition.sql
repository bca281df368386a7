with summary as (
    select * from {{ ref('exposure_summary') }}
),

live as (
    select item_id from {{ ref('int_live_items') }}
),

-- Counted from the logs, whereas the summary uses the flags on each item.
on_record as (
    select count(distinct records.item_id) as items
    from {{ ref('int_item_records') }} as records
    semi join live on records.item_id = live.item_id
),

identities as (
    {{ identity(
        'live = items in the snapshot',
        'select live_items from summary',
        'select count(*) from live'
    ) }}
    {% for breakdown in ['kind', 'age', 'prefix'] %}
        union all
        {{ identity(
            'items by ' ~ breakdown ~ ' = live',
            'select coalesce(sum(items), 0) from ' ~ ref('exposure_by_' ~ breakdown),
            'select count(*) from live'
        ) }}
    {% endfor %}
),

exposure_identities as (
    {{ identity(
        'live_union + no_record = live',
        'select live_union + no_record from summary',
        'select count(*) from live'
    ) }}
    union all
    {{ identity(
        'the four parts = live',
        'select sum(items) from ' ~ ref('corpus_partition'),
        'select count(*) from live'
    ) }}
    union all
    {{ identity(
        'live_union = live ids on record',
        'select live_union from summary',
        'select items from on_record'
    ) }}
    union all
    {{ identity(
        'brief + search - both = live_union',
        'select sum(distinct_live) - (select coalesce(in_both, 0) from summary) from '
        ~ ref('surface_summary'),
        'select live_union from summary'
    ) }}
    {% for breakdown in ['kind', 'age', 'prefix'] %}
        {% for part, total in [('exposed', 'live_union'), ('no_record', 'no_record')] %}
            union all
            {{ identity(
                part ~ ' by ' ~ breakdown ~ ' = ' ~ total,
                'select sum(' ~ part ~ ') from ' ~ ref('exposure_by_' ~ breakdown),
                'select ' ~ total ~ ' from summary'
            ) }}
        {% endfor %}
    {% endfor %}
)

select * from identities
union all
select * from exposure_identities
where
    exists (select 1 from live)
    and exists (
        select 1 from {{ ref('int_surfaces') }} as surfaces
        where surfaces.is_observed
    )

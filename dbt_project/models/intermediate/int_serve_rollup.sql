{% set unrolled = {
    'since': 'serves.served_at >= rolled.rolled_before',
    'late': 'serves.served_at < rolled.rolled_before and serves.load_id > rolled.rolled_load_id',
} %}

-- Each condition has a branch of its own, so that files with no such row are skipped.
with parts as (
    select * from {{ source('audit', 'rolled_serves') }}
    {% for condition in unrolled.values() %}
        union all
        select
            serves.source,
            serves.surface,
            serves.agent,
            serves.item_id,
            named.request_id is not null as is_named_probe,
            count(*) as slots,
            min(serves.served_at) as first_served_at,
            max(serves.served_at) as last_served_at
        from {{ ref('stg_serves') }} as serves
        inner join {{ source('audit', 'rollup') }} as rolled on {{ condition }}
        inner join {{ source('audit', 'run') }} as run on serves.served_at < run.week_start
        left join {{ ref('int_named_probes') }} as named
            on
                serves.source = named.source
                and serves.surface = named.surface
                and serves.request_id = named.request_id
        {{ without_canary('serves') }}
        where serves.is_cut is not true
        group by all
    {% endfor %}
)

select
    source,
    surface,
    agent,
    item_id,
    is_named_probe,
    cast(sum(slots) as bigint) as slots,
    min(first_served_at) as first_served_at,
    max(last_served_at) as last_served_at
from parts
group by all

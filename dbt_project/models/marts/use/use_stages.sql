{% set stages = {
    'stored': 'Stored', 'selected': 'Selected', 'delivered': 'Delivered',
    'recorded': 'With a use record', 'used': 'Used',
} %}

{% for column, stage in stages.items() %}
    select
        {{ loop.index }} as stage_order,
        '{{ stage }}' as stage,
        {{ column }} as items,
        {{ ratio(column, 'stored') }} as stored_share
    from {{ ref('use_funnel') }}
    where grouped_by = 'all' and {{ column }} is not null
    {% if not loop.last %}union all{% endif %}
{% endfor %}

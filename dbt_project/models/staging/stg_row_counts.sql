{% set tables = [
    'items', 'links', 'index_entries', 'requests', 'serves', 'deliveries', 'shadow', 'searches',
    'rejects',
] %}

{% for table in tables %}
    select
        '{{ table }}' as table_name,
        load_id,
        count(*) as stored_rows,
        {% if table in ['items', 'links', 'index_entries'] %}
            count(*) filter (where change <> 'removed') as new_rows,
        {% else %}
            count(*) as new_rows,
        {% endif %}
        source
    from {{ source('archive', table) }}
    group by load_id, source
    {% if not loop.last %}union all{% endif %}
{% endfor %}

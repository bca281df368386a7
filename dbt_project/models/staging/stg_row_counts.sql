{% set snapshots = [
    'items', 'links', 'index_entries', 'index_files', 'text_marks', 'vectors', 'index_trials',
    'pairs',
] %}
{% set logs = [
    'requests', 'serves', 'deliveries', 'shadow', 'searches', 'sessions', 'uses', 'holdouts',
    'outcomes', 'recall', 'rejects',
] %}

{% for table in snapshots + logs %}
    select
        '{{ table }}' as table_name,
        load_id,
        count(*) as stored_rows,
        {% if table in snapshots %}
            count(*) filter (where change <> 'removed') as new_rows,
        {% else %}
            count(*) as new_rows,
        {% endif %}
        source
    from {{ source('archive', table) }}
    group by load_id, source
    {% if not loop.last %}union all{% endif %}
{% endfor %}

with parts as (
    select * from {{ ref('int_store_parts') }}
    cross join {{ ref('index_summary') }}
),

{% set no_listing %}
    case when has_store then 'The store has no index file, such as MEMORY.md.'
    else {{ no_store() }} end
{% endset %}
{% set no_retrieval %}
    case when has_store then 'No source lists what a retrieval index holds. Add index:FILE.'
    else {{ no_store() }} end
{% endset %}
{% set no_cap %}
    case
        when has_listing
            then 'No loading cap is known. Set store.index_max_lines or store.index_max_characters, '
            || 'or read the folder as ' || {{ kinds_to_add('caps_index', 'DIR') }} || '.'
        else {{ no_listing }}
    end
{% endset %}

details as (
    select
        'index.hashes' as evidence_id,
        'content hash' as detail,
        with_hashes as known,
        live_files as entries
    from parts
    union all
    select
        'index.vectors' as evidence_id,
        'vector flag' as detail,
        with_vector_flag as known,
        files as entries
    from parts
)

{{ evidence('index', 'has_listing or has_retrieval_index', no_listing) }}
from parts
union all
{{ evidence('index.listing', 'has_listing', no_listing) }}
from parts
union all
{{ evidence('index.cap', 'has_cap', no_cap) }}
from parts
union all
{{ evidence('index.retrieval', 'has_retrieval_index', no_retrieval) }}
from parts
union all
select
    evidence_id,
    case
        when known = entries then 'exact'
        when known > 0 then 'lower_bound'
        else 'not_measurable'
    end as basis,
    case
        when known < entries
            then
                'The index has a ' || detail || ' for ' || known || ' of ' || entries || ' files.'
    end as reason
from details

{# One reason for everything about stores and indexes, so that other systems' reports say it once. #}
{% macro no_store() -%}
    'No source is a folder of Markdown records, such as '
    || {{ kinds_to_add('is_record_store', 'DIR') }} || '.'
{%- endmacro %}

{# One value from the JSON that a source keeps beside an item. #}
{% macro attribute(key, type='varchar') -%}
    {% if type == 'varchar' -%}
        json_extract_string(attributes, '{{ key }}')
    {%- else -%}
        cast(json_extract(attributes, '{{ key }}') as {{ type }})
    {%- endif %}
{%- endmacro %}

{# [[Old-Note]] and (old-note.md) are one target. #}
{% macro link_key(target) -%}
    regexp_replace(lower({{ target }}), '^\./|\.(md|markdown)$', '', 'g')
{%- endmacro %}

{# A path's stem, in the form in which a record's names are archived. #}
{% macro name_key(target) -%}
    md5(regexp_replace({{ link_key(target) }}, '^.*/', ''))
{%- endmacro %}

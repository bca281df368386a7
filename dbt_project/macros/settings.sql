{# A number from the config, such as setting('limits.memory_mb'); NULL where it is not set. #}
{% macro setting(key) -%}
    (select max(value) from {{ source('audit', 'settings') }} where key = '{{ key }}')
{%- endmacro %}

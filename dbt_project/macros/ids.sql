{# An id without its letter case, its leading zeros and a trailing .0. #}
{% macro loose_id(id) -%}
    regexp_replace(ltrim(lower({{ id }}), '0'), '[.]0$', '')
{%- endmacro %}

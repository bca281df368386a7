{# One reason for everything about stores and indexes, so that other systems' reports say it once. #}
{% macro no_store() -%}
    'No source is a folder of Markdown records, such as markdown:DIR or claude-code:DIR.'
{%- endmacro %}

{# The hash that `memcensus forget` left in place of a text, or NULL for any other text. #}
{% macro forgotten_hash(text) -%}
    nullif(regexp_extract({{ text }}, '^\[forgotten .*(\w{32})\]$', 1), '')
{%- endmacro %}

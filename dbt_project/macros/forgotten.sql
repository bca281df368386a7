{# The hash that `memcensus forget` left in place of a text, or NULL for any other text. #}
{% macro forgotten_hash(text) -%}
    nullif(regexp_extract({{ text }}, '^\[forgotten .*(\w{32})\]$', 1), '')
{%- endmacro %}

{# A name or a title, unless the archive has only its hash. #}
{% macro unless_hashed(text) -%}
    case when not starts_with({{ text }}, '[hashed ') then {{ text }} end
{%- endmacro %}

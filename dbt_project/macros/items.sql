{# An item is new for this many days, and until then having no record says little. #}
{% macro new_days() %}7{% endmacro %}

{# A sentence as SQL. `{item}` becomes that column of audit.words, which the query must read. #}
{% macro in_own_words(sentence) -%}
    '{{ sentence | replace("'", "''") | replace('{', "' || words.") | replace('}', " || '") }}'
{%- endmacro %}

{# Neither new nor with a role, such as always loaded, in which no record is expected. #}
{% macro is_established(role, stored_at, as_of) -%}
    {{ role }} is null
    and ({{ stored_at }} > {{ as_of }} - interval {{ new_days() }} day) is not true
{%- endmacro %}

{# The SQL that another engine would spell differently. #}

{% macro days_between(earlier, later) -%}
    (epoch_us({{ later }}) - epoch_us({{ earlier }})) / 86400e6
{%- endmacro %}

{% macro instant_text(instant) -%}
    strftime({{ instant }}, '%Y-%m-%d %H:%M UTC')
{%- endmacro %}

{# SQLite's LIKE folds ASCII letters only, so lower() alone would match too much. #}
{% macro ascii_lower(text) -%}
    case
        when strlen({{ text }}) = length({{ text }}) then lower({{ text }})
        else translate({{ text }}, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')
    end
{%- endmacro %}

{% macro path_prefix(path, depth) -%}
    case
        when {{ path }} is null then '(none)'
        when not contains({{ path }}, '/') then '(top level)'
        else array_to_string(
            list_slice(array_pop_back(string_split({{ path }}, '/')), 1, {{ depth }}), '/'
        ) || '/'
    end
{%- endmacro %}

{% macro is_unreadable(field) -%}
    coalesce(list_contains(unreadable, '{{ field }}'), false)
{%- endmacro %}

{# Sorts ids that are numbers as numbers, and before the rest. #}
{% macro id_order(id) -%}
    try_cast({{ id }} as hugeint) nulls last, {{ id }}
{%- endmacro %}

{# A name escaped for a LIKE pattern, so that its `_` and `%` match only themselves. #}
{% macro like_literal(text) -%}
    regexp_replace({{ text }}, '[\\%_]', '\\\0', 'g')
{%- endmacro %}

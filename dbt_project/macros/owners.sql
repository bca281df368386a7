{# The owner id of a log's user. `alias` is the user's owner_id in audit.owner_aliases, if any. #}
{% macro as_owner(user_id, alias) -%}
    coalesce(
        {{ alias }},
        replace((select owners.pattern from {{ source('audit', 'owners') }} as owners), '{user}', {{ user_id }})
    )
{%- endmacro %}

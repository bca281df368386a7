{# The kinds of source whose descriptors declare a capability, as a subquery. #}
{% macro kinds_with(capability) -%}
    (
        select source_kinds.kind from {{ source('audit', 'source_kinds') }} as source_kinds
        where source_kinds.capability = '{{ capability }}'
    )
{%- endmacro %}

{# Those kinds as a config names them, for advice: 'a:DIR or b:DIR'. #}
{% macro kinds_to_add(capability, place) -%}
    (
        select string_agg(kinds.kind || ':{{ place }}', ' or ' order by kinds.kind desc)
        from {{ kinds_with(capability) }} as kinds
    )
{%- endmacro %}

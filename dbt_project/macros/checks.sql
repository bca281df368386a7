{# One row of an integrity check. Each side is a scalar query, computed independently. #}
{% macro identity(name, left, right) -%}
    select
        '{{ name }}' as identity,
        cast(({{ left }}) as bigint) as left_side,
        cast(({{ right }}) as bigint) as right_side
{%- endmacro %}

{# The select list of an evidence row that is exact while `condition` holds, and else is not
   measurable for `reason`. Pass `per_surface` to prefix the id with the row's surface. #}
{% macro evidence(id, condition, reason, per_surface=false) -%}
    select
        {% if per_surface %}surface || '.{{ id }}'{% else %}'{{ id }}'{% endif %} as evidence_id,
        case when {{ condition }} then 'exact' else 'not_measurable' end as basis,
        case when {{ condition }} then null else {{ reason }} end as reason
{%- endmacro %}

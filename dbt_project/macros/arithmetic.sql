{# A share with no denominator is unknown, not zero. #}
{% macro ratio(numerator, denominator) -%}
    cast({{ numerator }} as double) / nullif({{ denominator }}, 0)
{%- endmacro %}

{# least() and greatest() skip NULLs, and a missing value must stay missing. #}
{% macro clamp01(value) -%}
    case when {{ value }} < 0 then 0 when {{ value }} > 1 then 1 else {{ value }} end
{%- endmacro %}

{# Population Gini from counts ranked 1 (largest) downwards. Zeros only add to `population`. #}
{% macro gini(rank_weighted_sum, total, population) -%}
    ({{ population }} + 1 - 2 * {{ ratio(rank_weighted_sum, total) }})
    / nullif({{ population }}, 0)
{%- endmacro %}

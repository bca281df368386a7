{# Terms are added in the audited system's order, so that ties come out as they do there. #}
{% macro salience(recency, access) -%}
    least(1, greatest(
        0,
        importance_weight * importance + recency_weight * {{ recency }}
        + pain_weight * pain + access_weight * {{ access }}
    ))
{%- endmacro %}

{% macro recency(since) -%}
    case
        when never_decays then 1
        when {{ since }} is null then undated_recency
        when {{ since }} >= as_of then 1
        else pow(2, -({{ days_between(since, 'as_of') }}) / retention_days)
    end
{%- endmacro %}

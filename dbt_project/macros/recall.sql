{# A join that leaves out the searches which the canary made, since they reached no agent. #}
{% macro without_canary(log) -%}
    anti join {{ ref('int_canary_echoes') }} as echoes
        on {{ log }}.request_id = echoes.request_id and {{ log }}.surface = 'search'
{%- endmacro %}

{# The change in recall, over rows of recall_queries, if the search had these settings. A NULL one
   stays as it is today. The result is NULL where the canary's answers cannot show it. #}
{% macro recall_change(k, min_score, max_distance) -%}
    case
        when
            bool_and(coalesce({{ k }} <= reach, true))
            and bool_and(
                coalesce({{ min_score }}, {{ max_distance }}) is null
                or place is null
                or coalesce(
                    score is not null and is_distance = ({{ max_distance }} is not null), false
                )
            )
            then avg(
                cast(coalesce(
                    place <= coalesce({{ k }}, todays_k)
                    and coalesce(
                        score >= {{ min_score }},
                        score <= {{ max_distance }},
                        outcome <> 'under the threshold'
                    ),
                    false
                ) as int)
                - cast(is_found as int)
            )
    end
{%- endmacro %}

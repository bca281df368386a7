{# Whether a request is a probe: health-check traffic, and not an agent's work. `is_named` says
   that int_named_probes has it, and `logs_agents` that a missing agent means something. #}
{% macro is_probe(is_named, agent, logs_agents='true') -%}
    coalesce(
        {{ is_named }}
        or {{ agent }} in (select probes.agent from {{ source('audit', 'probes') }} as probes)
        or (
            {{ agent }} is null and {{ logs_agents }}
            and (select run.probes_without_agent from {{ source('audit', 'run') }} as run)
        ),
        false
    )
{%- endmacro %}

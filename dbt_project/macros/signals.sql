{# How far back the monitor looks. A fault stays a fault for as long as its start is in view. #}
{% macro signals_begin() -%}
    (select audited.week_start - interval 26 week from {{ source('audit', 'run') }} as audited)
{%- endmacro %}

{# The columns of daily_signals that say how a signal is judged. #}
{% macro signal(name, label, form, worse, matters=1.5, is_vital=false, may_drift=true) -%}
    {{ name }} as signal,
    {{ label }} as label,
    '{{ form }}' as form,
    {{ worse }} as worse,
    {{ matters }} as matters,
    {{ is_vital }} as is_vital,
    {{ may_drift }} as may_drift
{%- endmacro %}

{# A level on the scale where its sampling variance is one over its weight. #}
{% macro steadied(level, form) -%}
    case {{ form }}
        when 'share' then 2 * asin(sqrt(least(greatest({{ level }}, 0), 1)))
        when 'count' then 2 * sqrt(greatest({{ level }}, 0))
        else {{ level }}
    end
{%- endmacro %}

{# Whether a level differs enough from an earlier one to matter, by a factor of `matters`. #}
{% macro differs(before, now, form, matters) -%}
    case
        when {{ form }} = 'share'
            then abs({{ now }} - {{ before }}) >= 0.1 * {{ matters }} or abs({{ now }} - {{ before }}) >= 0.02 and (
                greatest({{ now }}, {{ before }}) >= {{ matters }} * least({{ now }}, {{ before }})
                or 1 - least({{ now }}, {{ before }}) >= {{ matters }} * (1 - greatest({{ now }}, {{ before }}))
            )
        else
            {{ now }} <> {{ before }} and abs({{ now }} - {{ before }})
            >= (1 - 1 / {{ matters }}) * greatest(abs({{ now }}), abs({{ before }}))
    end
{%- endmacro %}

{% macro signal_text(level, form) -%}
    case
        when {{ form }} = 'share' then format('{:.0f}%', 100 * {{ level }})
        when abs({{ level }}) >= 20 then format('{:,.0f}', {{ level }})
        else printf('%.2g', {{ level }})
    end
{%- endmacro %}

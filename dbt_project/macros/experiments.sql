{# The statistics of a holdout, which docs/guides/usefulness.md explains and cites.

   `information` is the sum of rate * (1 - rate) over the draws: 1,000 tasks at a rate of 0.2 give
   160. `variance` is that of one task's outcome, such as 0.7 * 0.3. #}

{# A comparison takes a part of the 5% once it has this much information. #}
{% macro is_compared(information) %}({{ information }}) >= 5{% endmacro %}

{# It gets an interval once this many tasks have an outcome, in all and in the smaller arm. #}
{% macro has_enough_tasks(tasks, smaller_arm) -%}
    ({{ tasks }}) >= 20 and ({{ smaller_arm }}) >= 10
{%- endmacro %}

{# A comparison's part of the 5% chance of any false verdict. `scope` is 'item', 'kind',
   'average_item' or 'all_memory', and `compared` is how many of that scope have enough draws.
   The parts for 1, 2, 3... comparisons sum to the scope's, so their number may grow for ever. #}
{% macro effect_alpha(scope, compared) -%}
    (
        case {{ scope }}
            when 'all_memory' then 0.015
            when 'average_item' then 0.01
            else
                case {{ scope }} when 'item' then 0.02 else 0.005 end * 20
                / ((greatest({{ compared }}, 1) + 19e0) * (greatest({{ compared }}, 1) + 20e0))
        end
    )
{%- endmacro %}

{# The squared z-score that chance passes at any look, ever, with probability `alpha`: Robbins'
   normal mixture. The 25 tunes it to effects of about a fifth of a standard deviation. #}
{% macro chi_square_limit(information, alpha) -%}
    (
        (1 + 25 / nullif({{ information }}, 0))
        * (ln(1 + ({{ information }}) / 25) - 2 * ln({{ alpha }}))
    )
{%- endmacro %}

{% macro effect_half_width(variance, information, alpha) -%}
    sqrt({{ chi_square_limit(information, alpha) }} * ({{ variance }}) / ({{ information }}))
{%- endmacro %}

{# The effect that gets its verdict 4 times in 5. 0.8416 is the normal's 80th percentile. #}
{% macro detectable_effect(variance, information, alpha) -%}
    (
        {{ effect_half_width(variance, information, alpha) }}
        + 0.8416 * sqrt(({{ variance }}) / nullif({{ information }}, 0))
    )
{%- endmacro %}

{# The inverse of detectable_effect, by fixed-point iteration. #}
{% macro information_needed(variance, effect, alpha) -%}
    list_reduce(
        list_transform(range(16), lambda step: 1000e0),
        lambda guess, step: guess
        * pow({{ detectable_effect(variance, 'guess', alpha) }} / nullif({{ effect }}, 0), 1.5)
    )
{%- endmacro %}

{# The variance of a sum of draws, from its squares as they fell and as the rates predict. Delyon's
   blend bounds chance whatever the tails. The first alone is right if the arms' spreads differ. #}
{% macro draw_variance(observed, predicted) -%}
    greatest({{ observed }}, (({{ observed }}) + 2 * ({{ predicted }})) / 3)
{%- endmacro %}

{% macro effect_verdict(low, high, is_lower_better) -%}
    case
        when not coalesce({{ low }} > 0 or {{ high }} < 0, false) then 'unknown'
        when ({{ high }} < 0) = {{ is_lower_better }} then 'helps'
        else 'hurts'
    end
{%- endmacro %}

{# Student's t at 97.5%, by Fisher's expansion in 1 / freedom, which is too low below 3. #}
{% macro t_quantile(freedom) -%}
    case
        when {{ freedom }} < 2 then 12.7062
        when {{ freedom }} < 3 then 4.3027
        else
            1.959964 + 2.372271 / {{ freedom }} + 2.822499 / pow({{ freedom }}, 2)
            + 2.555850 / pow({{ freedom }}, 3) + 1.589534 / pow({{ freedom }}, 4)
    end
{%- endmacro %}

{# Whether an instant is on or after the config's `experiment.since`. #}
{% macro is_in_experiment(instant) -%}
    coalesce(epoch({{ instant }}) >= {{ setting('experiment.since') }}, true)
{%- endmacro %}

{# The unit that was randomised: the task, else the request. The two may share an id. #}
{% macro unit_id(session_id, request_id) -%}
    coalesce('task ' || {{ session_id }}, 'request ' || {{ request_id }})
{%- endmacro %}

{# An effect's size in two digits or as a whole number. That of a yes-or-no outcome is in points. #}
{% macro spoken(size) -%}
    {% set scaled = 'if(is_yes_or_no, 100, 1) * ' ~ size -%}
    if({{ scaled }} < 10, format('{:.2g}', {{ scaled }}), format('{:,.0f}', {{ scaled }}))
{%- endmacro %}

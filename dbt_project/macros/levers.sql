{# Whether a lever of result_levers keeps a row of `slots`. Stale items go before duplicates, so
   that a fresh copy of a stale item stays. #}
{% macro lever_keeps(lever) -%}
    slots.surface = {{ lever }}.surface
    and coalesce(slots.place <= {{ lever }}.k, true)
    and coalesce(slots.score >= {{ lever }}.min_score, true)
    and coalesce(slots.score <= {{ lever }}.max_distance, true)
    and not ({{ lever }}.drops_stale and slots.is_stale)
    and not (
        {{ lever }}.drops_duplicates
        and if({{ lever }}.drops_stale, slots.is_fresh_duplicate, slots.is_duplicate)
    )
{%- endmacro %}

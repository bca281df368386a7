{# For each request, how many of its selected items a holdout kept from the agent. #}
{% macro withheld_by_request(holdouts) -%}
    select
        holdouts.request_id,
        count(*) as withheld
    from {{ holdouts }} as holdouts
    where holdouts.is_withheld
    group by holdouts.request_id
{%- endmacro %}

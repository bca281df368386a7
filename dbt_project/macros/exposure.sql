{# The columns that every breakdown of item_exposure shares. A surface that is not observed
   has NULL flags, so its sum is NULL too. #}
{% macro exposure_counts() -%}
    count(*) as items,
    cast(sum(cast(is_exposed as integer)) as bigint) as exposed,
    cast(sum(cast(not is_exposed as integer)) as bigint) as no_record,
    avg(cast(is_exposed as integer)) as exposed_share,
    cast(sum(cast(in_brief as integer)) as bigint) as in_brief,
    cast(sum(cast(in_search as integer)) as bigint) as in_search,
    cast(sum(cast(in_brief and in_search as integer))
        filter (where in_brief is not null and in_search is not null) as bigint) as in_both
{%- endmacro %}

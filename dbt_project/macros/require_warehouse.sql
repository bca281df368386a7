{# One clear error for plain dbt, which would otherwise fail on each model with a missing table. #}
{% macro require_warehouse() %}
    {% if execute and flags.WHICH in ('build', 'run', 'snapshot', 'test')
        and not adapter.check_schema_exists(target.database, 'archive') %}
        {{ exceptions.raise_compiler_error(
            "These models read a warehouse that `memcensus run` or `memcensus demo` has made. "
            ~ "Set MEMCENSUS_WAREHOUSE to a copy of HOME/warehouse.duckdb with the same file "
            ~ "name, or run `memcensus dbt --home HOME ...`, which makes the copy for you."
        ) }}
    {% endif %}
{% endmacro %}

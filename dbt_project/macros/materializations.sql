{# dbt builds a model under another name and swaps it in, which is half of its time on a small
   store. An audit's warehouse is new, so there is nothing to swap: a plain model is created in
   place. One that exists, or has hooks, grants or the like, is built as dbt always does. #}
{% macro is_new_and_plain() %}
    {% set extras = ['grants', 'persist_docs', 'indexes', 'partitioned_by', 'partition_by', 'sorted_by', 'sort_by'] %}
    {{ return(
        model.language == 'sql' and not pre_hooks and not post_hooks
        and not model.config.items() | selectattr(0, 'in', extras) | selectattr(1) | list
        and load_cached_relation(this) is none
    ) }}
{% endmacro %}

{% macro create_in_place(relation, create) %}
    {% call statement('main') %}{{ create }}{% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% if not is_new_and_plain() %}{{ return(dbt.materialization_table_duckdb()) }}{% endif %}
    {% set table = this.incorporate(type='table') %}
    {{ return(create_in_place(table, create_table_as(false, table, compiled_code))) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {% if not is_new_and_plain() %}{{ return(dbt.materialization_view_duckdb()) }}{% endif %}
    {% set view = this.incorporate(type='view') %}
    {{ return(create_in_place(view, get_create_view_as_sql(view, compiled_code))) }}
{% endmaterialization %}

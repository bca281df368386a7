{# dbt builds a model under another name and then swaps it in, which for most of these models
   takes longer than their SQL. DuckDB can replace a relation in one transaction instead.
   A model that uses more of dbt than a contract of names and types is built by dbt's own code. #}

{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {{ return(replace_in_place('table') or dbt.materialization_table_duckdb()) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {{ return(replace_in_place('view') or dbt.materialization_view_default()) }}
{% endmaterialization %}

{% macro replace_in_place(kind) %}
    {% set existing = load_cached_relation(this) %}
    {% if not is_plain_model() or (existing and existing.type != kind) %}
        {{ return(none) }}
    {% endif %}
    {% set has_contract = config.get('contract').enforced %}
    {% call statement('main', auto_begin=false) -%}
        begin;
        create or replace {{ kind }} {{ this }} as
        {% if has_contract and kind == 'table' -%}
            {% set names = contract_names() | join(', ') -%}
            select {{ names }}, * exclude ({{ names }}) from
        {%- endif %} (
            {{ compiled_code }}
        );
        {{ require_contract() if has_contract }}
        commit;
    {%- endcall %}
    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmacro %}

{% macro is_plain_model() %}
    {% set extras = [
        'pre-hook', 'post-hook', 'grants', 'indexes', 'persist_docs', 'sql_header', 'sorted_by',
        'partitioned_by',
    ] %}
    {% set used = [] %}
    {% for key in extras if model.config.get(key) %}{% do used.append(key) %}{% endfor %}
    {{ return(
        model.language == 'sql' and not used and not model.constraints
        and not model.columns.values() | selectattr('constraints') | list
    ) }}
{% endmacro %}

{% macro contract_names() %}
    {% set names = [] %}
    {% for name in model.columns %}{% do names.append('"' ~ name ~ '"') %}{% endfor %}
    {{ return(names) }}
{% endmacro %}

{# Fails, and so undoes the build, where the columns are not those of the model's YAML. #}
{% macro require_contract() %}
    select error(
        'its columns differ from the contract in its YAML: '
        || string_agg(
            name || ' is ' || coalesce(built.type, 'missing') || ' in the SQL and '
            || coalesce(promised.type, 'missing') || ' in the YAML', '; ' order by name
        )
    )
    from (select lower(column_name) as name, column_type as type from (describe {{ this }})) as built
    full join (
        values
        {% for name, column in model.columns.items() -%}
            ('{{ name | lower }}', typeof(null::{{ column.data_type }})){{ ',' if not loop.last }}
        {%- endfor %}
    ) as promised (name, type) using (name)
    where built.type is distinct from promised.type
    having count(*) > 0;
{% endmacro %}

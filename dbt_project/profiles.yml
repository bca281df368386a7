memcensus:
  target: audit
  outputs:
    audit:
      type: duckdb
      path: "{{ env_var('MEMCENSUS_WAREHOUSE', 'warehouse.duckdb') }}"
      # DuckDB runs one model's query while dbt prepares the next.
      threads: 2
      config_options:
        # Extensions are downloads, and an audit makes no network request.
        autoinstall_known_extensions: false
        TimeZone: UTC
        memory_limit: "{{ env_var('MEMCENSUS_MEMORY_MB', '2048') }}MB"

memcensus:
  target: audit
  outputs:
    audit:
      type: duckdb
      path: "{{ env_var('MEMCENSUS_WAREHOUSE', 'warehouse.duckdb') }}"
      # DuckDB spreads each query over the cores by itself, and dbt's own work gains nothing.
      threads: 1
      config_options:
        # Extensions are downloads, and an audit makes no network request.
        autoinstall_known_extensions: false
        TimeZone: UTC
        memory_limit: "{{ env_var('MEMCENSUS_MEMORY_MB', '2048') }}MB"

memcensus:
  target: "{{ 'audit' if env_var('MEMCENSUS_WAREHOUSE', '') else 'local' }}"
  outputs:
    audit: &audit
      type: duckdb
      path: "{{ env_var('MEMCENSUS_WAREHOUSE', 'warehouse.duckdb') }}"
      # DuckDB spreads each query over the cores by itself, and dbt's own work gains nothing.
      threads: 1
      config_options:
        # Extensions are downloads, and an audit makes no network request.
        autoinstall_known_extensions: false
        TimeZone: UTC
        memory_limit: "{{ env_var('MEMCENSUS_MEMORY_MB', '2048') }}MB"
    # Plain dbt with no warehouse named. It says what to do, unless one is in the working folder.
    local:
      <<: *audit
      plugins: [{module: memcensus.tools.dbt_shell.plugin}]

name: memcensus
profile: memcensus
require-dbt-version: [">=1.11.0", "<1.12.0"]

flags:
  send_anonymous_usage_stats: false

on-run-start: ["{{ require_warehouse() }}"]

models:
  memcensus:
    staging:
      +materialized: view
    intermediate:
      +materialized: table
    marts:
      +materialized: table
      +contract:
        enforced: true
    checks:
      # Views, so that a check judges the tables as they stand when it runs.
      +materialized: view
      +contract:
        enforced: true

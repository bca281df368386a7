models:
  - name: stg_searches
    description: One row per search call.

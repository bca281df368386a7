models:
  - name: stg_index_changes
    description: One row per index, item and snapshot in which its entry changed.

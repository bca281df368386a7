models:
  - name: stg_row_counts
    description: One row per archive table, load and source, with the rows in its files.

models:
  - name: stg_rejects
    description: One row per unreadable row or value.

models:
  - name: stg_link_changes
    description: One row per link and snapshot in which it was added, changed or removed.

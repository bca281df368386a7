models:
  - name: int_live_item_details
    description: >-
      One row per live item. `role` is always_loaded, machine_written or NULL. It is a view, so
      that a model reads only the columns that it uses.

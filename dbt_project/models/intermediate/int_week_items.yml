models:
  - name: int_week_items
    description: One row per surface and item served in the week, with its slots and requests.

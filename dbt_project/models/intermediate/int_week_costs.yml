models:
  - name: int_week_costs
    description: One row per surface and item served organically in the week, with its tokens and its wasted slots.

models:
  - name: int_served_sizes
    description: One row per item served organically in the week, with its size and content as last known.

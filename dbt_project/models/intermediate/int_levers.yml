models:
  - name: int_levers
    description: One row per surface and lever that is worth trying, or that was asked for.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: kind
        data_type: varchar
        description: today, k, threshold, duplicates, stale, both or asked.
      - name: k
        data_type: bigint
        description: The most results that a request keeps.
      - name: min_score
        data_type: double
        description: The lowest score that is kept.
      - name: max_distance
        data_type: double
        description: The highest score that is kept, where lower is better.
      - name: drops_duplicates
        data_type: boolean
        description: Repeats within a request are dropped.
      - name: drops_stale
        data_type: boolean
        description: Stale items are dropped.
      - name: step
        data_type: bigint
        description: The lever's order on its surface.
      - name: requests
        data_type: bigint
        description: The surface's organic requests.
      - name: has_tokens
        data_type: boolean
        description: Half of the surface's slots, or more, have tokens.
      - name: caveat
        data_type: varchar
        description: What the surface's log leaves unknown.
      - name: reason
        data_type: varchar
        description: Why the log cannot measure the lever, if so.

models:
  - name: check_slot_accounting
    description: One row per identity between slot totals, and per key that must be unique.
    columns:
      - name: identity
        data_type: varchar
        description: What should be equal, in words.
      - name: left_side
        data_type: bigint
        description: The left side.
      - name: right_side
        data_type: bigint
        description: The right side, computed independently.

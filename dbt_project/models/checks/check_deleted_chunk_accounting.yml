models:
  - name: check_deleted_chunk_accounting
    description: One row per identity between served, live and deleted ids.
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

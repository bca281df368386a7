models:
  - name: check_extract_reconciles
    description: One row per identity between rows read, rows stored and file hashes.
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

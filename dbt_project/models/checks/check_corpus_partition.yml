models:
  - name: check_corpus_partition
    description: One row per identity between the live corpus and its parts.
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

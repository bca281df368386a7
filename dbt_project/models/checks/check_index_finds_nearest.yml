models:
  - name: check_index_finds_nearest
    description: One row per owner whose filtered searches were compared with exact ones.
    columns:
      - name: index_name
        data_type: varchar
        description: The table.
      - name: owner_id
        data_type: varchar
        description: The owner in the filter.
      - name: searches
        data_type: bigint
        description: How many were made.
      - name: expected
        data_type: bigint
        description: The rows that exact searches gave.
      - name: returned
        data_type: bigint
        description: The rows that the usual plan gave.
      - name: matched
        data_type: bigint
        description: Those of them that are as near as the exact ones.
      - name: matched_share
        data_type: double
        description: Matched over expected rows, for the whole table.
      - name: mean_returned
        data_type: double
        description: The rows that a usual search gave, on average.
      - name: mean_expected
        data_type: double
        description: The same for an exact one.

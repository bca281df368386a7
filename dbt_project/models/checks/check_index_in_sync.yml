models:
  - name: check_index_in_sync
    description: One row per index and live item, and per leftover in a retrieval index.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id.
      - name: index_name
        data_type: varchar
        description: listing or retrieval.
      - name: position
        data_type: bigint
        description: The line of its entry in an index file.
      - name: problem
        data_type: varchar
        description: What is wrong with it, if anything.

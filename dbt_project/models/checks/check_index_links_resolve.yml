models:
  - name: check_index_links_resolve
    description: One row per file that the index file names.
    columns:
      - name: item_id
        data_type: varchar
        description: The file that is named.
      - name: line
        data_type: bigint
        description: The line of its first entry.
      - name: is_live
        data_type: boolean
        description: Whether the store holds it.

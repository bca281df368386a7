models:
  - name: store_graph
    description: One row per record in the picture of the graph, for up to 1,500 records.
    columns:
      - name: node
        data_type: bigint
        description: Its number in this table.
      - name: item_id
        data_type: varchar
        description: Its path within the store.
      - name: store_records
        data_type: bigint
        description: Records in the whole store.
      - name: links_to
        data_type: bigint[]
        description: The drawn records that it links to, by number.
      - name: links
        data_type: bigint
        description: Its links in and out, drawn or not.
      - name: exposure
        data_type: varchar
        description: exposed, within_reach or no_record; NULL when no surface is observed.

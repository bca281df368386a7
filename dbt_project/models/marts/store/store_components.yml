models:
  - name: store_components
    description: One row per group of two or more records that links join, in either direction.
    columns:
      - name: component
        data_type: bigint
        description: Its rank by size.
      - name: records
        data_type: bigint
        description: Its records.
      - name: links
        data_type: bigint
        description: Its links.
      - name: exposed
        data_type: bigint
        description: Its records with a record of exposure; NULL when no surface is observed.
      - name: hub_item_id
        data_type: varchar
        description: Its most linked record.

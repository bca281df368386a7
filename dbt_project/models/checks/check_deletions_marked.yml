models:
  - name: check_deletions_marked
    description: >-
      One row per item that vanished with no mark and no other explanation.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: kind
        data_type: varchar
        description: Its kind.
      - name: vanished
        data_type: bigint
        description: How many such items there are.

models:
  - name: reingested_items
    description: >-
      One row per live item that has no record, though its content had one under an id since
      deleted.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: earlier_item_id
        data_type: varchar
        description: That earlier id.

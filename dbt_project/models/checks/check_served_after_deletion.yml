models:
  - name: check_served_after_deletion
    description: One row per item that was served in the week after its deletion.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: gone_at
        data_type: timestamp
        description: Its time of deletion, or the first snapshot that lacked it.
      - name: slots
        data_type: bigint
        description: Its slots after that.
      - name: last_served_at
        data_type: timestamp
        description: The last of them.

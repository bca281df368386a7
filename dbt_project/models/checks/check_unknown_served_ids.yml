models:
  - name: check_unknown_served_ids
    description: One row per id that was served between two snapshots and is in none.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: slots
        data_type: bigint
        description: Its slots between them.
      - name: first_served_at
        data_type: timestamp
        description: The first of those.
      - name: last_served_at
        data_type: timestamp
        description: The last of those.

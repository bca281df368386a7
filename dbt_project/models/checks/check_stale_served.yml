models:
  - name: check_stale_served
    description: >-
      One row per item that was served in the week after it was replaced or expired.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: replaced_at
        data_type: timestamp
        description: When it was replaced.
      - name: expires_at
        data_type: timestamp
        description: Its expiry.
      - name: is_superseded
        data_type: boolean
        description: A live item replaces it.
      - name: latest_id
        data_type: varchar
        description: The end of its chain of replacements.
      - name: slots
        data_type: bigint
        description: Its slots since it went stale.
      - name: overdue_slots
        data_type: bigint
        description: Those that came over 5 minutes after.

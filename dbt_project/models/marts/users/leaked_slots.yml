models:
  - name: leaked_slots
    description: >-
      One row per time that a user was served another owner's item, in the week or since, unless an
      exception covers that. The check owner_isolation counts these rows.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: owner_id
        data_type: varchar
        description: Whose it is.
      - name: user_id
        data_type: varchar
        description: Who got it.
      - name: requested_at
        data_type: timestamp
        description: When.
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: request_id
        data_type: varchar
        description: The request.
      - name: witness
        data_type: varchar
        description: log, or canary where only its query as that user got the item.

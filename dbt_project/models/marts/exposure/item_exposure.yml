models:
  - name: item_exposure
    config: {meta: {needs: [corpus, exposure.described]}}
    description: >-
      One row per live item, keyed by item_id, with the surfaces that have a record of it. A flag
      is NULL, never false, where its surface is not observed.
    columns:
      - name: item_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
          - not_null: {config: {tags: [integrity, keys]}}
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: title
        data_type: varchar
        description: The item's title. Reports show it only on request.
      - name: importance
        data_type: double
        description: Importance as stored.
      - name: pain
        data_type: double
        description: Pain as stored.
      - name: access_count
        data_type: bigint
        description: The access counter as stored.
      - name: created_at
        data_type: timestamp
        description: When the item was created.
      - name: dated_at
        data_type: timestamp
        description: The content date, else creation; NULL if missing or unreadable.
      - name: first_brief_at
        data_type: timestamp
        description: The first time that a brief held it.
      - name: last_brief_at
        data_type: timestamp
        description: The last time that a brief held it, before as-of.
      - name: kind
        data_type: varchar
        description: The item's kind, or (none).
      - name: path_prefix
        data_type: varchar
        description: The first folders of its path.
      - name: age_days
        data_type: double
        description: Fractional days from the content date, else creation, to as-of.
      - name: is_above_floor
        data_type: boolean
        description: Importance or pain reaches the policy's floor.
      - name: brief_slots
        data_type: bigint
        description: Brief slots logged for it before as-of.
      - name: in_brief
        data_type: boolean
        description: A brief was logged with it.
      - name: in_search
        data_type: boolean
        description: It has a search event or has had a positive counter.
      - name: is_exposed
        data_type: boolean
        description: It has a record on an observed surface.

models:
  - name: important_no_record
    description: >-
      One row per live item above the importance or pain floor that no observed surface has a
      record of, the most important first. Empty where exposure is not measurable.
    config:
      meta:
        needs: [corpus, floor, exposure.unreached]
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: kind
        data_type: varchar
        description: The item's kind, or (none).
      - name: title
        data_type: varchar
        description: The item's title. Exports hold it only on request.
      - name: importance
        data_type: double
        description: Importance as stored.
      - name: pain
        data_type: double
        description: Pain as stored.
      - name: created_at
        data_type: timestamp
        description: When the item was created.
      - name: days_stored
        data_type: double
        description: Fractional days from creation to as-of; NULL without a creation date.

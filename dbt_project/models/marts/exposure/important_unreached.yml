models:
  - name: important_unreached
    description: The rows of important_no_record, each with its owner and what keeps it out.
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
      - name: title
        data_type: varchar
        description: The item's title. Exports hold it only on request.
      - name: kind
        data_type: varchar
        description: The item's kind, or (none).
      - name: owner
        data_type: varchar
        description: The user whose item it is, if the store says.
      - name: importance
        data_type: double
        description: Importance as stored.
      - name: pain
        data_type: double
        description: Pain as stored.
      - name: days_stored
        data_type: bigint
        description: Whole days from creation to as-of; NULL without a creation date.
      - name: reason
        data_type: varchar
        description: Its explanation in item_status.

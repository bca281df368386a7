models:
  - name: week_item_changes
    description: >-
      One row per item that was added, deleted or counted between the baseline snapshot and this
      one, keyed by item_id. Snapshots in between count too.
    columns:
      - name: item_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: is_live
        data_type: boolean
        description: It is in this snapshot.
      - name: counter_rise
        data_type: bigint
        description: The sum of its counter's rises.
      - name: counter_fall
        data_type: bigint
        description: The sum of its counter's falls.
      - name: is_added
        data_type: boolean
        description: It was not in the baseline, and is in a later snapshot.
      - name: is_deleted
        data_type: boolean
        description: It was in some snapshot from the baseline on, and is not in this one.
      - name: is_reingested
        data_type: boolean
        description: It was added with the content of an item that was deleted.
      - name: is_replaced
        data_type: boolean
        description: It was deleted, and its content is back under a new id.

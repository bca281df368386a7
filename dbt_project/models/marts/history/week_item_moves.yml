models:
  - name: week_item_moves
    description: >-
      One row per item that, since the baseline snapshot, changed its kind or left a store that
      marks deletions with no mark.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: has_vanished
        data_type: boolean
        description: It is gone. Otherwise it changed its kind.
      - name: earlier_kind
        data_type: varchar
        description: Its kind before.
      - name: later_kind
        data_type: varchar
        description: Its kind now.
      - name: is_explained
        data_type: boolean
        description: It vanished, but was superseded or expired, or its content is back under a new id.

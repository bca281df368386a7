models:
  - name: use_funnel
    description: >-
      The live items at each stage from stored to used, up to as-of. One row for all of them, and
      one per kind and per owner where there are several.
    columns:
      - name: grouped_by
        data_type: varchar
        description: all, kind or owner.
      - name: name
        data_type: varchar
        description: The kind or the owner.
      - name: stored
        data_type: bigint
        description: Live items.
      - name: selected
        data_type: bigint
        description: Those on record as served, or as returned and then cut.
      - name: delivered
        data_type: bigint
        description: Those that a delivery record has; NULL with no such records.
      - name: recorded
        data_type: bigint
        description: Those served in a request that has a use record.
      - name: used
        data_type: bigint
        description: Those that such a request used; NULL where none has a record.
      - name: used_slot_share
        data_type: double
        description: The share of their slots in such requests that were used.

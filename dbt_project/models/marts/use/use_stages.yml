models:
  - name: use_stages
    description: >-
      One row per stage of the funnel that is on record, for all live items.
    columns:
      - name: stage_order
        data_type: integer
        description: Its place, from 1.
      - name: stage
        data_type: varchar
        description: The stage.
      - name: items
        data_type: bigint
        description: The live items that reached it.
      - name: stored_share
        data_type: double
        description: Their share of all live items.

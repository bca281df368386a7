models:
  - name: pool_summary
    description: >-
      One row on the coverage pool at as-of; none without a corpus or a coverage policy.
    columns:
      - name: eligible
        data_type: bigint
        description: Distinct items in the global sub-pool, or the local one of an agent or scope
          seen in the week. A request with neither adds none.
      - name: live_items
        data_type: bigint
        description: Items in the snapshot; NULL without a corpus.
      - name: share
        data_type: double
        config: {meta: {unit: share}}
        description: Eligible / live items.
      - name: never_served
        data_type: bigint
        description: Eligible items that no brief has held.
      - name: unserved_outside
        data_type: bigint
        description: Live items that no brief has held and that are not eligible.
      - name: unserved_above_floor_outside
        data_type: bigint
        description: Those of them that are above the floor.

models:
  - name: check_pool_exhausted
    description: One row on whether the coverage pool still holds anything new.
    columns:
      - name: eligible
        data_type: bigint
        description: Items in the pool.
      - name: never_served
        data_type: bigint
        description: Those that no brief has held.
      - name: unserved_outside
        data_type: bigint
        description: Live items outside the pool that no brief has held.
      - name: unserved_above_floor_outside
        data_type: bigint
        description: Those of them that are above the floor.
      - name: served_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of the pool that has been served.
      - name: exhaustion
        data_type: double
        description: served_share; 1 for an empty pool, and 0 when nothing unserved lies outside it.

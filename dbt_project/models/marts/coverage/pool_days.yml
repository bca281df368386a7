models:
  - name: pool_days
    description: >-
      One row per day and sub-pool. It applies the run's snapshot to each day, so items deleted
      since are missing.
    columns:
      - name: day
        data_type: date
        description: The UTC day.
      - name: sub_pool
        data_type: varchar
        description: global, or local for the union of the week's agents and scopes.
      - name: is_partial
        data_type: boolean
        description: The day was still open at as-of, so it compares with no other.
      - name: eligible
        data_type: bigint
        description: Items eligible at the day's end.
      - name: served
        data_type: bigint
        description: Those that a brief held that day.
      - name: never_served
        data_type: bigint
        description: Those that no brief had held by the day's end.
      - name: slots
        data_type: bigint
        description: Slots that went to them that day. The log does not say through which channel.
      - name: slots_per_candidate
        data_type: double
        description: slots / eligible.
      - name: coverage_slots
        data_type: bigint
        description: Coverage slots that the day's briefs offered, to both sub-pools together.

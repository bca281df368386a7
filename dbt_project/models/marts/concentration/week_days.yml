models:
  - name: week_days
    config: {meta: {by_surface: true}}
    description: One row per surface and day of the week, from the day that its log begins.
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: day
        data_type: date
        description: The UTC day.
      - name: is_partial
        data_type: boolean
        description: The day was still open at as-of, so it compares with no other.
      - name: requests
        data_type: bigint
        description: Requests that day.
      - name: slots
        data_type: bigint
        description: Their rows.
      - name: distinct_items
        data_type: bigint
        description: Distinct ids in them.
      - name: first_time_items
        data_type: bigint
        description: Ids with no earlier row in the log.

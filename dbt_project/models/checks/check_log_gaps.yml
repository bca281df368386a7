models:
  - name: check_log_gaps
    description: One row per surface and closed day of the week.
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent), search (pulled on demand), or search call (a log of searches with no ids).
      - name: day
        data_type: date
        description: The UTC day.
      - name: requests
        data_type: bigint
        description: Requests that day.
      - name: weekday
        data_type: varchar
        description: The day's name in English.
      - name: missing_requests
        data_type: bigint
        description: For an empty day that is no day off, the median of the days with traffic; else 0.

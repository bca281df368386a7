models:
  - name: requests_by_minute
    config: {meta: {by_surface: true}}
    description: One row per surface and minute of the hour that had requests in the week.
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: minute_of_hour
        data_type: bigint
        description: The minute, 0 to 59.
      - name: requests
        data_type: bigint
        description: Requests in that minute.
      - name: hours
        data_type: bigint
        description: Separate hours in which it had one.
      - name: request_share
        data_type: double
        config: {meta: {unit: share}}
        description: Its share of the week's requests.
      - name: is_fixed
        data_type: boolean
        description: It looks like a schedule; NULL under 60 requests.

models:
  - name: suspected_probes
    config: {meta: {by_surface: true}}
    description: One row per request of the week that looks like a probe and matches no rule.
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: request_id
        data_type: varchar
        description: The request's id.
      - name: requested_at
        data_type: timestamp
        description: The time of the request's first row, in UTC.
      - name: agent
        data_type: varchar
        description: The agent that asked; NULL where the log names none.
      - name: sign
        data_type: varchar
        description: What makes it look like one.

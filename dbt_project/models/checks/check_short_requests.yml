models:
  - name: check_short_requests
    description: One row per agent with briefs other than probes in the week.
    columns:
      - name: usual_slots
        data_type: bigint
        description: Its most common brief size, this week or last, whichever is larger.
      - name: agent
        data_type: varchar
        description: The agent, or (none).
      - name: requests
        data_type: bigint
        description: Its briefs.
      - name: short_requests
        data_type: bigint
        description: Those with fewer slots than usual.
      - name: fewest_slots
        data_type: bigint
        description: The size of the shortest.
      - name: shortest_request_id
        data_type: varchar
        description: The shortest.
      - name: short_share
        data_type: double
        config: {meta: {unit: share}}
        description: short_requests / requests.

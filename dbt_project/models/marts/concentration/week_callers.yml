models:
  - name: week_callers
    description: One row per surface, agent and scope that made a request in the week.
    config: {meta: {by_surface: true}}
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: agent
        data_type: varchar
        description: The agent, if it is logged.
      - name: scope
        data_type: varchar
        description: The scope, if it is logged.
      - name: requests
        data_type: bigint
        description: Its requests, with probes and lookups.
      - name: organic_requests
        data_type: bigint
        description: Those that are not probes.
      - name: usual_size
        data_type: bigint
        description: The commonest size of its organic briefs; NULL without a scoring policy.

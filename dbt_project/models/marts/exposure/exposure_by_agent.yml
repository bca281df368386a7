models:
  - name: exposure_by_agent
    config: {meta: {by_surface: true}}
    description: One row per surface and agent, cumulative to as-of.
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: agent
        data_type: varchar
        description: The agent that asked; NULL where the log names none.
      - name: slots
        data_type: bigint
        description: Rows logged for the agent.
      - name: distinct_items
        data_type: bigint
        description: Distinct ids in them, deleted ones included.
      - name: distinct_live
        data_type: bigint
        description: Those still in the snapshot.
      - name: coverage
        data_type: double
        config: {meta: {unit: share}}
        description: distinct_live / live items.

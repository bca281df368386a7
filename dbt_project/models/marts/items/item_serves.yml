models:
  - name: item_serves
    description: >-
      One row per logged slot before as-of, under the id that the corpus has for its item. `explain`
      reads it. It needs the archive, and is not exported.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: request_id
        data_type: varchar
        description: The request.
      - name: served_at
        data_type: timestamp
        description: When it was logged.
      - name: agent
        data_type: varchar
        description: The agent that asked.
      - name: user_id
        data_type: varchar
        description: The user that it asked for.
      - name: session_id
        data_type: varchar
        description: The request's session.
      - name: is_cut
        data_type: boolean
        description: The application left it out of its prompt, so it reached no agent.
      - name: user_owner_id
        data_type: varchar
        description: The user's id as an owner, by owners.aliases or else owners.pattern.
      - name: has_alias
        data_type: boolean
        description: That id is an alias, so the user's own id names no owner.

models:
  - name: int_outcome_requests
    description: >-
      One row per outcome and logged request that it joins. An outcome joins by its request id, or
      else joins every request of its session.
    columns:
      - name: session_id
        data_type: varchar
        description: The outcome's session.
      - name: request_id
        data_type: varchar
        description: The outcome's request.
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: logged_id
        data_type: varchar
        description: The request that it joins.

models:
  - name: task_selections
    description: >-
      One row per task that began in the week and item that was selected for it, served or withheld.
      `power` reads it. It needs the archive, and is not exported.
    columns:
      - name: task
        data_type: varchar
        description: The session, or else the request.
      - name: session_id
        data_type: varchar
        description: The session; NULL where the request has none.
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: holdout_rate
        data_type: double
        description: The chance with which a holdout withheld it; NULL if it was not drawn.

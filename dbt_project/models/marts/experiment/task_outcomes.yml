models:
  - name: task_outcomes
    description: >-
      One row per task that has an outcome before as-of. `power` reads it. It needs the archive, and
      is not exported.
    columns:
      - name: task
        data_type: varchar
        description: The session, or else the request.
      - name: total
        data_type: double
        description: The mean of its values, or the sum of a ratio's numerators.
      - name: weight
        data_type: double
        description: The sum of a ratio's denominators, or else 1.
      - name: is_yes_or_no
        data_type: boolean
        description: Each of its values is 0 or 1, and it is no ratio.
      - name: name
        data_type: varchar
        description: The outcome's name.
      - name: outcome_at
        data_type: timestamp
        description: Its first outcome's time.

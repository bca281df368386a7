models:
  - name: int_outcomes
    description: >-
      One row per task or request, and arm, with the latest value of the chosen outcome.
    columns:
      - {name: session_id, data_type: varchar}
      - {name: request_id, data_type: varchar}
      - {name: outcome_at, data_type: timestamp}
      - {name: name, data_type: varchar}
      - {name: value, data_type: double}
      - {name: denominator, data_type: double}
      - {name: arm, data_type: varchar}
      - {name: has_id, data_type: boolean}
      - {name: replaced_rows, data_type: bigint}

models:
  - name: stg_outcomes
    description: >-
      One row per archived outcome before as-of, repeats and corrections included. Names and arms
      are in lower case.
    columns:
      - {name: session_id, data_type: varchar}
      - {name: request_id, data_type: varchar}
      - {name: outcome_at, data_type: timestamp}
      - {name: name, data_type: varchar}
      - {name: value, data_type: double}
      - {name: denominator, data_type: double}
      - {name: arm, data_type: varchar}
      - {name: is_named, data_type: boolean}
      - {name: has_id, data_type: boolean}
      - {name: last_load_id, data_type: bigint}
      - {name: log_order, data_type: bigint}

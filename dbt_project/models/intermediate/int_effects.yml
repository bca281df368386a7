models:
  - name: int_effects
    description: >-
      One row per comparison of a holdout, with its verdict or the weeks that it still needs.
    columns:
      - {name: scope, data_type: varchar}
      - {name: subject, data_type: varchar}
      - {name: tasks, data_type: bigint}
      - {name: kept, data_type: bigint}
      - {name: withheld, data_type: bigint}
      - {name: effect, data_type: double}
      - {name: low, data_type: double}
      - {name: high, data_type: double}
      - {name: verdict, data_type: varchar}
      - {name: weeks_needed, data_type: bigint}
      - {name: target_effect, data_type: double}
      - {name: reason, data_type: varchar}

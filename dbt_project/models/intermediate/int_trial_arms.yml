models:
  - name: int_trial_arms
    description: One row per arm of the user's own trial. trial_arms describes the columns.
    columns:
      - {name: arm, data_type: varchar}
      - {name: role, data_type: varchar}
      - {name: units, data_type: bigint}
      - {name: total, data_type: double}
      - {name: denominator, data_type: double}
      - {name: mean, data_type: double}
      - {name: mean_variance, data_type: double}
      - {name: is_yes_or_no, data_type: boolean}
      - {name: in_both_arms, data_type: bigint}
      - {name: example_unit_id, data_type: varchar}

models:
  - name: int_holdout_outcomes
    description: >-
      One row per task of a holdout that has an outcome. Its weight is its denominator, or 1, and
      its deviation is its outcome less the overall mean times that weight.
    columns:
      - {name: unit_id, data_type: varchar}
      - {name: deviation, data_type: double}
      - {name: weight, data_type: double}
      - {name: is_yes_or_no, data_type: boolean}

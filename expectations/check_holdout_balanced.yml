name: check_holdout_balanced
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: faults, max_value: 0}
    meta: {check: holdout_balanced}

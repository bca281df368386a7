name: check_counter_agrees
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: uncounted_share, max_value: {$PARAMETER: counter_agrees}}
    meta: {check: counter_agrees}

name: exposure_by_age
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: exposed_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}

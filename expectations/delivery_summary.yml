name: delivery_summary
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: verified_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}

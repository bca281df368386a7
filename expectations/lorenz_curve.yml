name: lorenz_curve
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: item_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}
  - type: expect_column_values_to_be_between
    kwargs: {column: slot_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}

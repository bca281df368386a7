name: check_no_item_hurts
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: faults, max_value: 0}
    meta: {check: no_item_hurts}

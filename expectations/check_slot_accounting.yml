name: check_slot_accounting
expectations:
  - type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: left_side, column_B: right_side, ignore_row_if: neither}
    meta: {check: slot_accounting}

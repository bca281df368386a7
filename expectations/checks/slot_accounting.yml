kind: integrity
title: Slots add up
rule: The rank curve and the days sum to the week's slots.
why: A join that loses or repeats rows makes every figure after it wrong.
advice: Look for a recent edit to the model that is named. The run's warehouse is kept under work/.
expectations:
  check_slot_accounting:
    - type: expect_column_pair_values_to_be_equal
      kwargs: {column_A: left_side, column_B: right_side, ignore_row_if: neither}

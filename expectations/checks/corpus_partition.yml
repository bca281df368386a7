kind: integrity
title: The corpus splits into exposed and no record
rule: live_union + no_record = live, and every breakdown sums to those totals.
why: Parts that do not add up to the whole mean that two figures count different items.
advice: Look for a recent edit to the exposure models. The run's warehouse is kept under work/.
needs: [corpus]
expectations:
  check_corpus_partition:
    - type: expect_column_pair_values_to_be_equal
      kwargs: {column_A: left_side, column_B: right_side, ignore_row_if: neither}

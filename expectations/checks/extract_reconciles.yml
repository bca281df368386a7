kind: integrity
title: Every row read is accounted for
rule: Rows read = newly archived + already held + rejected + deferred, and every file matches its hash.
why: A row lost or doubled between source and archive would make every later figure wrong.
advice: If a hash differs, restore the archive from a backup. Otherwise report a bug in memcensus.
expectations:
  check_extract_reconciles:
    - type: expect_column_pair_values_to_be_equal
      kwargs: {column_A: left_side, column_B: right_side, ignore_row_if: neither}

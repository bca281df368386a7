kind: integrity
title: Deleted items are accounted for
rule: distinct = distinct_live + served_then_deleted, and last snapshot + added - deleted = this one.
why: A join to the live corpus silently loses the items that were served and then deleted.
advice: Look for a model that joins the log to the corpus before it counts.
needs: [corpus]
expectations:
  check_deleted_chunk_accounting:
    - type: expect_column_pair_values_to_be_equal
      kwargs: {column_A: left_side, column_B: right_side, ignore_row_if: neither}

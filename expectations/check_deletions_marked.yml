name: check_deletions_marked
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: vanished, max_value: {$PARAMETER: deletions_marked}}
    meta: {check: deletions_marked}

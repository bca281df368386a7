name: check_kinds_stable
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: judged_share, max_value: {$PARAMETER: kinds_stable}}
    meta: {check: kinds_stable}

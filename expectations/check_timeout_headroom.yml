name: check_timeout_headroom
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: headroom_share, min_value: {$PARAMETER: timeout_headroom}}
    meta: {check: timeout_headroom}

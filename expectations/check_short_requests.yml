name: check_short_requests
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: short_share, max_value: {$PARAMETER: short_requests}}
    meta: {check: short_requests}

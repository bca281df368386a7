name: check_pool_exhausted
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: exhaustion, max_value: {$PARAMETER: pool_exhausted}, strict_max: true}
    meta: {check: pool_exhausted}

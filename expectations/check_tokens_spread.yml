name: check_tokens_spread
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: heavy_share, max_value: {$PARAMETER: tokens_spread}}
    meta: {check: tokens_spread}

name: check_unique_tokens
expectations:
  - type: expect_column_values_to_be_null
    kwargs: {column: problem, mostly: {$PARAMETER: unique_tokens}}
    meta: {check: unique_tokens}

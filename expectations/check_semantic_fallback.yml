name: check_semantic_fallback
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: fallback_share, max_value: {$PARAMETER: semantic_fallback}}
    meta: {check: semantic_fallback}

name: check_index_in_sync
expectations:
  - type: expect_column_values_to_be_null
    kwargs: {column: problem, mostly: {$PARAMETER: index_in_sync}}
    meta: {check: index_in_sync}

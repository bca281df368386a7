name: check_memory_loaded
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: missed_sessions, max_value: {$PARAMETER: memory_loaded}, strict_max: true}
    meta: {check: memory_loaded}

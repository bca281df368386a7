name: check_log_append_only
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: rows_changed, max_value: {$PARAMETER: log_append_only}}
    meta: {check: log_append_only}

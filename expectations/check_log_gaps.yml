name: check_log_gaps
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: missing_requests, max_value: {$PARAMETER: log_gaps}, strict_max: true}
    meta: {check: log_gaps}

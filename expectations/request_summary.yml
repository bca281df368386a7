name: request_summary
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: unexplained_share, max_value: {$PARAMETER: requests_logged_once}}
    meta: {check: requests_logged_once}

name: search_record_summary
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: incomplete, max_value: {$PARAMETER: search_results_recorded}}
    meta: {check: search_results_recorded}

name: check_ingestion_fresh
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: overdue_days, max_value: {$PARAMETER: ingestion_fresh}}
    meta: {check: ingestion_fresh}

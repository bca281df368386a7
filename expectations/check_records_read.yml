name: check_records_read
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: sessions_without_read, max_value: {$PARAMETER: records_read}, strict_max: true}
    meta: {check: records_read}

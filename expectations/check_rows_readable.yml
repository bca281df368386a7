name: check_rows_readable
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: unreadable, max_value: {$PARAMETER: rows_readable}}
    meta: {check: rows_readable}

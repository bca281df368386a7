name: check_few_duplicates
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: judged_share, max_value: {$PARAMETER: few_duplicates}}
    meta: {check: few_duplicates}

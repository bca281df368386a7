name: check_search_answers
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: failed_share, max_value: {$PARAMETER: search_answers}}
    meta: {check: search_answers}

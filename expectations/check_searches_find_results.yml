name: check_searches_find_results
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: rise, max_value: {$PARAMETER: searches_find_results}}
    meta: {check: searches_find_results}
  - type: expect_column_values_to_be_between
    kwargs: {column: week_share, max_value: 0.9}
    meta: {check: searches_find_results}

name: week_summary
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: top10_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}
  - type: expect_column_values_to_be_between
    kwargs: {column: top20_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}
  - type: expect_column_values_to_be_between
    kwargs: {column: gini_served, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}
  - type: expect_column_values_to_be_between
    kwargs: {column: gini_corpus, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}
  - type: expect_column_values_to_be_between
    kwargs: {column: last_week_overlap, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}
  - type: expect_column_values_to_be_between
    kwargs: {column: fixed_minute_share, min_value: 0, max_value: 1}
    meta: {check: shares_in_range}

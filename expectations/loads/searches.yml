name: archive.searches
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        searched_at, request_id, latency_ms, mode_requested, mode_used, result_count, caller,
        error, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: searched_at}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: searched_at, min_value: 2000-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: latency_ms, min_value: 0, max_value: 86400000}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: result_count, min_value: 0}
    meta: {check: load_values}

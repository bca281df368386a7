name: archive.holdouts
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        request_id, session_id, requested_at, item_id, is_withheld, holdout_rate, design,
        source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: is_withheld}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: requested_at, min_value: 2000-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: design, value_set: [item, all]}
    meta: {check: load_values}

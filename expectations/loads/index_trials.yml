name: archive.index_trials
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [index_name, owner_id, searches, expected, returned, change, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: index_name}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: returned, min_value: 0}
    meta: {check: load_values}

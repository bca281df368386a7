name: archive.vectors
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [item_id, index_name, piece, width, is_valid, family, change, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: width, min_value: 0}
    meta: {check: load_values}

name: archive.rejects
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        table_name, file, location, reason, is_row_kept, row_hash, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: table_name}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: reason}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: is_row_kept}
    meta: {check: load_schema}

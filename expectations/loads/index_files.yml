name: archive.index_files
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [path, lines, lines_beyond_cap, characters_beyond_cap, change, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: path}
    meta: {check: load_schema}

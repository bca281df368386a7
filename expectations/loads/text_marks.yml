name: archive.text_marks
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [item_id, mark, detail, change, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}

name: archive.pairs
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [item_id, other_item_id, model, verdict, change, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: other_item_id}
    meta: {check: load_schema}

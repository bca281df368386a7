name: archive.links
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        from_item_id, target, kind, to_item_id, change, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: from_item_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: target}
    meta: {check: load_schema}

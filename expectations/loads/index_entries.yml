name: archive.index_entries
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        index_name, item_id, chunks, content_hash, has_vector, position, change, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: index_name}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: chunks, min_value: 0}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: position, min_value: 0}
    meta: {check: load_values}

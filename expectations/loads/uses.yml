name: archive.uses
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        request_id, item_id, used_at, origin, is_used,
        source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: request_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: used_at, min_value: 2000-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}

name: archive.items
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        item_id, path, kind, name, description, created_at, updated_at, content_at, importance,
        pain, access_count, last_accessed_at, retention_days, content_hash, size, title,
        one_liner, deleted_at, unreadable, attributes, change, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}
  # Not content_at, which may be of any age, nor deleted_at, where 1970 stands for an unknown time.
  - type: expect_column_values_to_be_between
    kwargs: {column: created_at, min_value: 1971-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: updated_at, min_value: 1971-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: access_count, min_value: 0}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: size, min_value: 0}
    meta: {check: load_values}

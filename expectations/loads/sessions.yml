name: archive.sessions
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [session_id, seen_at, event, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: seen_at}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: event, value_set: [with_memory, without_memory, wrote_index, opened_record, running]}
    meta: {check: load_schema}

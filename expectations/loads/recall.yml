name: archive.recall
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [run_id, ran_at, query_id, origin, item_id, state, rank, source, load_id]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: ran_at}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: rank, min_value: 1}
    meta: {check: load_values}

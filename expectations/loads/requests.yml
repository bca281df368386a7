name: archive.requests
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        request_id, requested_at, surface, agent, scope, id_origin, is_probe, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: request_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: requested_at}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: surface}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: surface, value_set: [brief, search]}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: requested_at, min_value: 2000-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}

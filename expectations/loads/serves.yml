name: archive.serves
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        item_id, served_at, surface, log_order, request_id, id_origin, agent, scope, rank,
        channel, source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: item_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: request_id}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: served_at}
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: surface}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_in_set
    kwargs: {column: surface, value_set: [brief, search]}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: served_at, min_value: 2000-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: rank, min_value: 0}
    meta: {check: load_values}

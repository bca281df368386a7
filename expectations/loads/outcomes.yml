name: archive.outcomes
expectations:
  - type: expect_table_columns_to_match_set
    kwargs:
      exact_match: false
      column_set: [
        session_id, request_id, outcome_at, name, value, denominator, arm, value_column,
        source, load_id,
      ]
    meta: {check: load_schema}
  - type: expect_column_values_to_not_be_null
    kwargs: {column: outcome_at}
    meta: {check: load_schema}
  - type: expect_column_values_to_be_between
    kwargs: {column: outcome_at, min_value: 2000-01-01 00:00:00, max_value: 2100-01-01 00:00:00}
    meta: {check: load_values}
  - type: expect_column_values_to_be_between
    kwargs: {column: denominator, min_value: 0}
    meta: {check: load_values}

name: dose_response
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: moved
      value_set: [0]
      row_condition: {type: comparison, column: {name: dose}, operator: "==", parameter: 0}
    meta: {check: replay_controls}
  - type: expect_column_min_to_be_between
    kwargs: {column: dose, min_value: 0, max_value: 0}
    meta: {check: replay_controls}
  - type: expect_column_values_to_be_between
    kwargs: {column: moved_share, min_value: 0, max_value: 1}
    meta: {check: replay_controls}

name: stage_ablation
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs:
      column: briefs_changed
      value_set: [0]
      row_condition: {type: comparison, column: {name: step}, operator: "==", parameter: 0}
    meta: {check: replay_controls}

name: replay_summary
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: fidelity, min_value: {$PARAMETER: replay_fidelity}}
    meta: {check: replay_fidelity}

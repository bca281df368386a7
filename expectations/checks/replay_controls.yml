kind: integrity
title: Replay's controls hold
rule: Replay changes no brief when the bonus is 0, or when no stage is removed.
why: If a brief changes when nothing was changed, no result of replay can be trusted.
advice: Report a bug in memcensus. Until it is mended, set replay.enabled to false.
needs: [replay.run, replay.states]
expectations:
  dose_response:
    - type: expect_column_values_to_be_in_set
      kwargs:
        column: moved
        value_set: [0]
        row_condition: {type: comparison, column: {name: dose}, operator: "==", parameter: 0}
    - type: expect_column_min_to_be_between
      kwargs: {column: dose, min_value: 0, max_value: 0}
    - type: expect_column_values_to_be_between
      kwargs: {column: moved_share, min_value: 0, max_value: 1}
  stage_ablation:
    - type: expect_column_values_to_be_in_set
      kwargs:
        column: briefs_changed
        value_set: [0]
        row_condition: {type: comparison, column: {name: step}, operator: "==", parameter: 0}

name: week_item_changes
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: counter_fall, max_value: {$PARAMETER: counter_monotonic}}
    meta: {check: counter_monotonic}

name: check_unknown_served_ids
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: slots, max_value: {$PARAMETER: unknown_served_ids}}
    meta: {check: unknown_served_ids}

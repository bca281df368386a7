name: check_served_after_deletion
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: slots, max_value: {$PARAMETER: served_after_deletion}}
    meta: {check: served_after_deletion}

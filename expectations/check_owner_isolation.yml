name: check_owner_isolation
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: user_slots, max_value: {$PARAMETER: owner_isolation}}
    meta: {check: owner_isolation}

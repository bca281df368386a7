name: check_stale_served
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: overdue_slots, max_value: {$PARAMETER: stale_served}}
    meta: {check: stale_served}

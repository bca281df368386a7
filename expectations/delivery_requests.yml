name: delivery_requests
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: mismatched_slots, max_value: {$PARAMETER: logged_vs_delivered}}
    meta: {check: logged_vs_delivered}

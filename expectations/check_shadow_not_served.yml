name: check_shadow_not_served
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: treated_briefs, max_value: {$PARAMETER: shadow_not_served}}
    meta: {check: shadow_not_served}

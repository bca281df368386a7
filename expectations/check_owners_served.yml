name: check_owners_served
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: relative_share, min_value: {$PARAMETER: owners_served}}
    meta: {check: owners_served}

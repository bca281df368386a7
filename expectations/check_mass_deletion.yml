name: check_mass_deletion
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: lost_share, max_value: {$PARAMETER: mass_deletion}}
    meta: {check: mass_deletion}

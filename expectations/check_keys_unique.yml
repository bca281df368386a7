name: check_keys_unique
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: has_failed, value_set: [false]}
    meta: {check: keys_unique}

name: loaded_files
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: is_cut, value_set: [false]}
    meta: {check: loads_whole}

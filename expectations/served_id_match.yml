name: served_id_match
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: is_mismatched, value_set: [false]}
    meta: {check: served_ids_match}

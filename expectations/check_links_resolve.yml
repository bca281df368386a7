name: check_links_resolve
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: is_sound, value_set: [true], mostly: {$PARAMETER: links_resolve}}
    meta: {check: links_resolve}

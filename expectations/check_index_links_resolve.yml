name: check_index_links_resolve
expectations:
  - type: expect_column_values_to_be_in_set
    kwargs: {column: is_live, value_set: [true], mostly: {$PARAMETER: index_links_resolve}}
    meta: {check: index_links_resolve}

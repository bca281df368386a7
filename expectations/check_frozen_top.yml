name: check_frozen_top
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: organic_request_share, max_value: {$PARAMETER: frozen_top}, strict_max: true}
    meta: {check: frozen_top}

name: check_recording_alive
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: silent_days, max_value: {$PARAMETER: instrument_alive}}
    meta: {check: instrument_alive}

models:
  - name: int_balance_tests
    description: One row per test of randomisation. check_holdout_balanced describes the columns.
    columns:
      - {name: test, data_type: varchar}
      - {name: item_id, data_type: varchar}
      - {name: is_whole, data_type: boolean}
      - {name: chi_square, data_type: double}
      - {name: faults, data_type: integer}
      - {name: problem, data_type: varchar}

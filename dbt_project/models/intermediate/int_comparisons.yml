models:
  - name: int_comparisons
    description: >-
      One row per comparison of a holdout, cumulative to as-of, with its interval and the tests of
      its balance. The scope is item, kind, average_item or all_memory. Read int_effects for a
      result, since it withholds those of a broken experiment.
    columns:
      - {name: scope, data_type: varchar}
      - {name: subject, data_type: varchar}
      - {name: tasks, data_type: bigint}
      - {name: kept, data_type: bigint}
      - {name: withheld, data_type: bigint}
      - {name: effect, data_type: double}
      - {name: low, data_type: double}
      - {name: high, data_type: double}
      - {name: has_enough, data_type: boolean}
      - {name: has_spread, data_type: boolean}
      - {name: is_missing_unevenly, data_type: boolean}
      - {name: alpha, data_type: double}
      - {name: information, data_type: double}
      - {name: weekly_information, data_type: double}
      - {name: variance, data_type: double}
      - {name: draws, data_type: bigint}
      - {name: draws_withheld, data_type: bigint}
      - {name: expected_withheld, data_type: double}
      - {name: in_both_arms, data_type: bigint}
      - {name: example_unit_id, data_type: varchar}
      - {name: share_chi_square, data_type: double}
      - {name: missing_chi_square, data_type: double}
      - {name: together_chi_square, data_type: double}
      - {name: alarm_limit, data_type: double}

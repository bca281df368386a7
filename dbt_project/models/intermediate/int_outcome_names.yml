models:
  - name: int_outcome_names
    description: >-
      One row per name of an outcome. At most one is chosen.
    columns:
      - {name: name, data_type: varchar}
      - {name: outcomes, data_type: bigint}
      - {name: is_chosen, data_type: boolean}

models:
  - name: int_holdout_draws
    description: >-
      One row per task and item under a holdout, as first selected. Where all memory is withheld at
      once, one row per task, with no item. A draw is random if its rate is between 0 and 1.
    columns:
      - {name: unit_id, data_type: varchar}
      - {name: item_id, data_type: varchar}
      - {name: drawn_at, data_type: timestamp}
      - {name: rate, data_type: double}
      - {name: is_random, data_type: boolean}
      - {name: is_withheld, data_type: boolean}
      - {name: is_in_both_arms, data_type: boolean}

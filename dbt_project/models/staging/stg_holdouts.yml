models:
  - name: stg_holdouts
    description: >-
      One row per item that was selected under a holdout before as-of, kept or withheld. An exempt
      item has rate 0. The design is item, all, or NULL where the log does not say.
    columns:
      - {name: request_id, data_type: varchar}
      - {name: session_id, data_type: varchar}
      - {name: requested_at, data_type: timestamp}
      - {name: item_id, data_type: varchar}
      - {name: is_withheld, data_type: boolean}
      - {name: holdout_rate, data_type: double}
      - {name: design, data_type: varchar}
      - {name: source, data_type: varchar}

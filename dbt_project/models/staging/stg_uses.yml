models:
  - name: stg_uses
    description: >-
      One row per time that a request used an item before as-of. A row with no item says that the request
      has a use record. The origin is logged or judged.
    columns:
      - {name: request_id, data_type: varchar}
      - {name: item_id, data_type: varchar}
      - {name: used_at, data_type: timestamp}
      - {name: origin, data_type: varchar}

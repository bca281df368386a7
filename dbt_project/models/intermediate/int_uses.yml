models:
  - name: int_uses
    description: >-
      One row per request and item that it used, without probes. A row with no item says that the
      request has a use record.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search; NULL where no logged request has the id.
      - name: request_id
        data_type: varchar
        description: The request.
      - name: item_id
        data_type: varchar
        description: The item that was used.
      - name: is_served
        data_type: boolean
        description: The log has this item among the request's.
      - name: is_in_week
        data_type: boolean
        description: The request is in the audited week, or where none is logged, the use is.
      - name: is_judged
        data_type: boolean
        description: Only a judge says so, and no log of the agent's.

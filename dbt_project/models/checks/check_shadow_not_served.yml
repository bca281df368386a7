models:
  - name: check_shadow_not_served
    description: One row per request of the week that ran in shadow mode.
    columns:
      - name: request_id
        data_type: varchar
        description: The request's id.
      - name: requested_at
        data_type: timestamp
        description: The time of the request's first row, in UTC.
      - name: agent
        data_type: varchar
        description: The agent that asked; NULL where the log names none.
      - name: arm_served
        data_type: varchar
        description: The arm that the shadow log says was served.
      - name: is_treated_in_log
        data_type: boolean
        description: The brief log holds the treated set for it, and not the control set.
      - name: treated_briefs
        data_type: bigint
        description: 1 if either shows that the treated arm was served.

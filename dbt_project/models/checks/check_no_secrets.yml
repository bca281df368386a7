models:
  - name: check_no_secrets
    description: One row per item that holds a credential, or that held one and was served this week.
    columns:
      - name: item_id
        data_type: varchar
        description: The item.
      - name: secret
        data_type: varchar
        description: The sort of credential.
      - name: owner_id
        data_type: varchar
        description: Whose item it is.
      - name: requests
        data_type: bigint
        description: The requests on record that got it.
      - name: users
        data_type: bigint
        description: Their users.
      - name: recipient_ids
        data_type: varchar
        description: Those users.
      - name: first_day
        data_type: date
        description: When it was first served.
      - name: last_day
        data_type: date
        description: When it was last served.
      - name: severity
        data_type: varchar
        description: fail if it was served, or else warn.

models:
  - name: check_owner_isolation
    description: One row per user and other owner whose items they were served in the week or since, unless
      an exception covers that. It has the 2,000 largest pairs, each user's earliest, and the newest.
    columns:
      - name: user_id
        data_type: varchar
        description: Who asked.
      - name: owner_id
        data_type: varchar
        description: Whose items they got.
      - name: slots
        data_type: bigint
        description: The pair's slots.
      - name: requests
        data_type: bigint
        description: The pair's requests.
      - name: first_day
        data_type: date
        description: The day of the first.
      - name: first_request_id
        data_type: varchar
        description: The first.
      - name: example_item_id
        data_type: varchar
        description: An item that it held.
      - name: user_slots
        data_type: bigint
        description: The user's slots with any other owner's item.
      - name: user_requests
        data_type: bigint
        description: The user's requests with one.
      - name: last_day
        data_type: date
        description: The day of the pair's last request.
      - name: witness
        data_type: varchar
        description: log, or canary where only its query as that user got the items.
      - name: leaked_items
        data_type: bigint
        description: The different items that this witness saw leak, to any user.
      - name: leaked_owners
        data_type: bigint
        description: Their owners.

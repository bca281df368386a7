models:
  - name: check_vectors_sound
    description: One row per item whose vector must be made again.
    columns:
      - name: item_id
        data_type: varchar
        description: The item.
      - name: flag
        data_type: varchar
        description: What is wrong with its vector.
      - name: owner_id
        data_type: varchar
        description: Whose it is.
      - name: written_on
        data_type: date
        description: When it was last written.
      - name: last_returned_on
        data_type: date
        description: When a search last returned it.
      - name: items
        data_type: bigint
        description: The items with this flag.
      - name: owners
        data_type: bigint
        description: Their owners.
      - name: first_day
        data_type: date
        description: The first day on which one was written.
      - name: last_day
        data_type: date
        description: The last.
      - name: returned
        data_type: bigint
        description: Those that a search returned this week, where one is logged.

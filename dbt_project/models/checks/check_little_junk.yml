models:
  - name: check_little_junk
    description: One row per junk item that was served this week, where its sort of junk is more than a stray.
    columns:
      - name: item_id
        data_type: varchar
        description: The item.
      - name: flag
        data_type: varchar
        description: empty, echo or relative_date.
      - name: slots
        data_type: bigint
        description: Its slots this week, without probes.
      - name: items
        data_type: bigint
        description: The served items with this flag.
      - name: flag_slots
        data_type: bigint
        description: Their slots.
      - name: slot_share
        data_type: double
        description: Those over all of the week's.

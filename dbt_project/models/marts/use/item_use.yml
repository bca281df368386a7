models:
  - name: item_use
    description: >-
      One row per item that was served in a request with a use record, up to as-of and without
      probes. Other requests are unknown, and count nowhere here.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path, if it was served in the week.
      - name: recorded_slots
        data_type: bigint
        description: Its slots in requests that have a use record.
      - name: used_slots
        data_type: bigint
        description: Those in which it was used.
      - name: week_recorded_slots
        data_type: bigint
        description: The week's part of recorded_slots.
      - name: week_used_slots
        data_type: bigint
        description: The week's part of used_slots.
      - name: week_judged_slots
        data_type: bigint
        description: Those of them that rest on a judgement.
      - name: last_used_at
        data_type: timestamp
        description: When it was last served and then used.
      - name: week_tokens
        data_type: double
        description: The tokens of week_recorded_slots; NULL where they are not known.
      - name: week_unused_tokens
        data_type: double
        description: Those of the slots that were not used.
      - name: is_estimated
        data_type: boolean
        description: The tokens are not the source's own count.
      - name: kind
        data_type: varchar
        description: Its kind, if it is live.
      - name: owner
        data_type: varchar
        description: Its owner, if it is live.
      - name: is_never_used
        data_type: boolean
        description: No record says that any request used it.
      - name: is_passed_over
        data_type: boolean
        description: It is never used, in so many slots that the chance of that is at most 5%.

models:
  - name: exposure_by_owner
    description: One row per owner of a live item, and per user with a request in the week. A column
      that cannot be known is NULL.
    columns:
      - name: owner
        data_type: varchar
        description: The owner's or user's id.
      - name: items
        data_type: bigint
        description: Live items that they own.
      - name: exposed
        data_type: bigint
        description: Those that any brief or search on record has selected.
      - name: requests
        data_type: bigint
        description: Their requests in the week, without probes.
      - name: empty_requests
        data_type: bigint
        description: Those known to have returned nothing.
      - name: tokens
        data_type: bigint
        description: Tokens served to them in the week, by the source's count, or else size in bytes
          / 4.
      - name: older_items
        data_type: bigint
        description: Their items that were not created in the week or later.
      - name: first_item_at
        data_type: timestamp
        description: When their oldest live item was created, if all are dated.
      - name: is_shared
        data_type: boolean
        description: Whether the config lists them in owners.shared.

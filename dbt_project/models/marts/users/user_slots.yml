models:
  - name: user_slots
    description: One row per request of the week, owner of its items and verdict, without probes.
      It also has the leaks since the week's end, and earlier ones that reached the archive late.
      It is empty if no request names a user.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: request_id
        data_type: varchar
        description: The request.
      - name: requested_at
        data_type: timestamp
        description: Its time.
      - name: user_id
        data_type: varchar
        description: Its user, if it names one.
      - name: owner_id
        data_type: varchar
        description: The owner that the items had, or else the user for whom they were written.
      - name: verdict
        data_type: varchar
        description: own, anyones, cross, empty or withheld; or why the slots cannot be judged, as
          no_user, filter_only, unknown_item, no_owner or moved.
      - name: slots
        data_type: bigint
        description: The slots.
      - name: unsized_slots
        data_type: bigint
        description: Those whose item has neither tokens nor a size.
      - name: tokens
        data_type: double
        description: The tokens of the others.
      - name: example_item_id
        data_type: varchar
        description: One of the items.
      - name: user_owner_id
        data_type: varchar
        description: The user's id as an owner, by the config's aliases and pattern.
      - name: is_outside_week
        data_type: boolean
        description: Whether the request is of another week. No figure counts those.
      - name: is_lookup
        data_type: boolean
        description: Whether it was a read by key, which is checked for leaks but is no search.
      - name: leaked_item_ids
        data_type: varchar[]
        description: All of the items, if the verdict is cross.

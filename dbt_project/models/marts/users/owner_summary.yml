models:
  - name: owner_summary
    description: One row, on the owners of items and the week's users.
    columns:
      - name: owners
        data_type: bigint
        description: Owners of a live item, without shared ones.
      - name: never_served
        data_type: bigint
        description: Those with no item on record as served.
      - name: only_empty
        data_type: bigint
        description: Users whose every request was empty.
      - name: users
        data_type: bigint
        description: Users with a request in the week.
      - name: has_anonymous_requests
        data_type: boolean
        description: Whether some requests name a user and others do not.
      - name: cross_requests
        data_type: bigint
        description: Requests that held another user's item.
      - name: own_slots
        data_type: bigint
        description: Slots whose item's owner is the request's user.
      - name: cross_slots
        data_type: bigint
        description: Slots whose item's owner is another user.
      - name: no_user_slots
        data_type: bigint
        description: Slots in a request with no user, unless their item is anyone's.
      - name: filter_only_slots
        data_type: bigint
        description: Slots that fit the search's filter, where nothing else says who asked.
      - name: unknown_item_slots
        data_type: bigint
        description: Slots whose item is in no snapshot, and has no logged owner.
      - name: no_owner_slots
        data_type: bigint
        description: Slots whose item is stored with no owner.
      - name: moved_slots
        data_type: bigint
        description: Slots whose item may have changed owner before or after the request.
      - name: unjudged_slots
        data_type: bigint
        description: The sum of the last five.

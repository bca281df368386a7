models:
  - name: check_owners_served
    description: One row per surface and user who has memories and made at least five requests in
      the week.
    columns:
      - name: owner
        data_type: varchar
        description: The user.
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: items_owned
        data_type: bigint
        description: Live items that they own.
      - name: requests
        data_type: bigint
        description: Their requests.
      - name: empty_requests
        data_type: bigint
        description: Those that returned nothing.
      - name: answered_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share that returned something.
      - name: others_share
        data_type: double
        config: {meta: {unit: share}}
        description: That share for the other users with memories.
      - name: relative_share
        data_type: double
        config: {meta: {unit: share}}
        description: answered_share / others_share, or 1 if it is higher or chance could explain
          it.

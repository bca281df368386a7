models:
  - name: delivery_by_surface
    description: One row per surface whose requests of the week are compared with delivery records.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: logged_requests
        data_type: bigint
        description: The week's logged requests on this surface.
      - name: verified_requests
        data_type: bigint
        description: Those that have a delivery record.
      - name: verified_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of the surface's logged requests of the week that have a delivery record.

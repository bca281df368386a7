models:
  - name: delivery_summary
    description: One row on the week's deliveries; none if no request can be compared.
    columns:
      - name: logged_requests
        data_type: bigint
        description: The week's logged requests, on the surfaces that delivery records cover.
      - name: compared_requests
        data_type: bigint
        description: Requests inside the span of the delivery records.
      - name: dropped
        data_type: bigint
        description: Slots logged and not delivered.
      - name: unlogged
        data_type: bigint
        description: Slots delivered and not logged.
      - name: mismatched_requests
        data_type: bigint
        description: Requests whose response differs from the log.
      - name: unrecorded_requests
        data_type: bigint
        description: Logged requests inside the span that have no delivery record.
      - name: verified_requests
        data_type: bigint
        description: Logged requests that have a delivery record.
      - name: verified_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of the week's logged requests that have a delivery record.

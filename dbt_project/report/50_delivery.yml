id: delivery
title: Delivery
lead:
  - "{delivery.verified_share} of the week's requests have a delivery record."
  - "{delivery.dropped} slots were logged and never delivered, and {delivery.unlogged} were delivered and not logged."

figures:
  - id: delivery.dropped
    label: Slots logged and not delivered
    value: delivery_summary.dropped
    notable_change: 0.2
    universe: &span The week's requests within the span of the delivery records
    needs: [delivery, delivery.records]
    headline: 5
  - id: delivery.unlogged
    label: Slots delivered and not logged
    value: delivery_summary.unlogged
    universe: *span
    needs: [delivery]
  - id: delivery.unrecorded_requests
    label: Requests with no delivery record
    value: delivery_summary.unrecorded_requests
    universe: *span
    needs: [delivery]
  - id: delivery.verified_share
    label: Requests with a delivery record
    value: delivery_summary.verified_share
    unit: share
    numerator: verified_requests
    denominator: logged_requests
    universe: The week's logged requests
    needs: [delivery]
    undefined: No request is logged in this week.

tables:
  - id: delivery_mismatches
    title: Requests whose response differs from the log
    model: delivery_requests
    where: mismatched_slots > 0
    order_by: requested_at, request_id
    needs: [delivery]
    folded: true
    columns: {request_id: Request, requested_at: Time, agent: Agent, has_record: Has a record, logged_slots: Logged, delivered_slots: Delivered, dropped_ids: Dropped, unlogged_ids: Not logged}

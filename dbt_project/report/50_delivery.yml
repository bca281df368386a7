id: delivery
title: Delivery
lead:
  - "{brief.week.verified_share} of the week's briefs have a delivery record."
  - "{search.week.verified_share} of the week's searches have a delivery record."
  - "{delivery.dropped} results were logged and never delivered, and {delivery.unlogged} were delivered and not logged."

figures:
  - id: delivery.dropped
    label: Times that an item was logged and not delivered
    value: delivery_summary.dropped
    notable_change: 0.2
    universe: &span Slots of the week's requests that the delivery records cover, by surface and time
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
    universe: The week's requests that the delivery records cover, by surface and time
    needs: [delivery]
  - id: delivery.verified_share
    label: Requests with a delivery record
    value: delivery_summary.verified_share
    unit: share
    numerator: verified_requests
    denominator: logged_requests
    universe: The week's logged requests, on the surfaces that have delivery records
    needs: [delivery]
    undefined: No request is logged in this week.
  - id: "{surface}.week.verified_share"
    label: "{Surface_plural} with a delivery record"
    value: delivery_by_surface.verified_share
    unit: share
    numerator: verified_requests
    denominator: logged_requests
    universe: The week's logged {surface_plural}
    needs: [delivery, "{surface}.week"]
    undefined: No {surface} of the week has a delivery record.

tables:
  - id: delivery_mismatches
    title: Requests whose response differs from the log
    model: delivery_requests
    where: dropped_slots + unlogged_slots > 0
    order_by: requested_at, request_id
    needs: [delivery]
    folded: true
    columns: {request_id: Request, requested_at: Time, agent: Agent, has_record: Has a record, logged_slots: Logged, delivered_slots: Delivered, dropped_ids: Dropped, unlogged_ids: Not logged}

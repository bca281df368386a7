id: requests
title: Empty and repeated requests
lead:
  - Of the week's searches, {search.week.empty_share} returned nothing.
  - Of the week's briefs, {brief.week.empty_share} were empty.

figures:
  - id: "{surface}.week.empty"
    label: Empty {surface_plural}
    value: request_summary.empty_requests
    universe: &week The week's {surface_plural}, without probes
    needs: ["{surface}.empty", "{surface}.requests", "{surface}.empty_logged_once"]
  - id: "{surface}.week.empty_share"
    label: Share of {surface_plural} that were empty
    value: request_summary.empty_share
    unit: share
    numerator: empty_requests
    denominator: counted_requests
    notable_change: 0.1
    universe: *week
    needs: ["{surface}.logs_empty", "{surface}.result_shares", "{surface}.shares_logged_once"]
  - id: "{surface}.week.repeated_requests"
    label: "{Surface_plural} logged again within 50 ms"
    value: request_summary.repeated_requests
    universe: *week
    needs: ["{surface}.repeats", "{surface}.request_ids", "{surface}.requests"]

tables:
  - id: empty_requests_by_day
    title: Empty requests by day
    where: is_in_week and surface in (select surface from request_summary where empty_requests > 0)
    order_by: surface, day
    folded: true
    columns: {surface: Surface, day: Day, requests: Requests, empty_requests: Empty, empty_share: Share}

unit_tests:
  - name: a_swapped_item_is_a_mismatch_and_a_change_of_order_is_not
    model: delivery_requests
    given:
      - {input: "source('audit', 'source_kinds')", rows: []}
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12"}]
      - input: ref('stg_requests')
        rows:
          - {request_id: reordered, surface: brief, requested_at: "2026-01-06"}
          - {request_id: swapped, surface: brief, requested_at: "2026-01-06"}
      - input: ref('int_week_requests')
        rows:
          - {request_id: reordered, surface: brief, requested_at: "2026-01-06", id_origin: logged}
          - {request_id: swapped, surface: brief, requested_at: "2026-01-06", id_origin: logged}
      - input: ref('stg_serves')
        rows:
          - {request_id: reordered, item_id: a, served_at: "2026-01-06"}
          - {request_id: reordered, item_id: b, served_at: "2026-01-06"}
          - {request_id: swapped, item_id: a, served_at: "2026-01-06"}
      - input: ref('stg_deliveries')
        rows:
          - {request_id: reordered, item_id: b}
          - {request_id: reordered, item_id: a}
          - {request_id: swapped, item_id: b}
    expect:
      rows:
        - {request_id: reordered, mismatched_slots: 0}
        - {request_id: swapped, mismatched_slots: 2}

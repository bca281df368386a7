models:
  - name: delivery_requests
    config: {meta: {needs: [delivery, delivery.records]}}
    description: >-
      One row per request of the week inside the span that delivery records cover, keyed by
      request_id. Responses that were never logged have a row too.
    columns:
      - name: request_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
          - not_null: {config: {tags: [integrity, keys]}}
        description: The request's id.
      - name: requested_at
        data_type: timestamp
        description: The request's time; the delivery's where it was not logged.
      - name: agent
        data_type: varchar
        description: The agent that asked; NULL where the log names none.
      - name: is_logged
        data_type: boolean
        description: The log has the request.
      - name: has_record
        data_type: boolean
        description: It has a delivery record.
      - name: logged_slots
        data_type: bigint
        description: Distinct ids logged for it.
      - name: delivered_slots
        data_type: bigint
        description: Distinct ids in its response.
      - name: dropped_slots
        data_type: bigint
        description: Ids logged and not delivered.
      - name: unlogged_slots
        data_type: bigint
        description: Ids delivered and not logged.
      - name: dropped_ids
        data_type: varchar
        description: The dropped ids, joined by commas.
      - name: unlogged_ids
        data_type: varchar
        description: The unlogged ids, joined by commas.
      - name: mismatched_slots
        data_type: bigint
        description: unlogged_slots, plus dropped_slots unless the log is the recorder's.

unit_tests:
  - name: only_requests_inside_the_delivery_span_are_compared
    model: delivery_requests
    given:
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12"}]
      - {input: "source('audit', 'source_kinds')", rows: []}
      - input: ref('stg_requests')
        rows:
          - {request_id: cut, surface: brief, requested_at: "2026-01-06"}
          - {request_id: empty, surface: brief, requested_at: "2026-01-08"}
      - input: ref('int_week_requests')
        rows:
          - {request_id: cut, surface: brief, requested_at: "2026-01-06", id_origin: logged}
          - {request_id: silent, surface: brief, requested_at: "2026-01-07", id_origin: logged}
          - {request_id: empty, surface: brief, requested_at: "2026-01-08", id_origin: logged}
          - {request_id: after, surface: brief, requested_at: "2026-01-10", id_origin: logged}
      - input: ref('stg_serves')
        format: csv
        rows: |
          request_id,item_id,served_at
          cut,a,2026-01-06
          cut,b,2026-01-06
          silent,a,2026-01-07
          empty,a,2026-01-08
          after,a,2026-01-10
      - input: ref('stg_deliveries')
        rows:
          - {request_id: cut, item_id: a}
          - {request_id: cut, item_id: a}
          - {request_id: empty}
          - {request_id: unlogged, item_id: z, delivered_at: "2026-01-09"}
    expect:
      rows:
        - {request_id: cut, has_record: true, dropped_slots: 1, unlogged_slots: 0}
        - {request_id: silent, has_record: false, dropped_slots: 1, unlogged_slots: 0}
        - {request_id: empty, has_record: true, dropped_slots: 1, unlogged_slots: 0}
        - {request_id: unlogged, has_record: true, dropped_slots: 0, unlogged_slots: 1}

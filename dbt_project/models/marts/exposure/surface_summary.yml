models:
  - name: surface_summary
    description: One row per surface, cumulative to as-of. What is not measurable is NULL.
    columns:
      - name: surface
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: observed_since
        data_type: timestamp
        description: When the surface's log begins.
      - name: last_event_at
        data_type: timestamp
        description: Its last request before as-of.
      - name: requests
        data_type: bigint
        description: Requests logged before as-of.
      - name: live_items
        data_type: bigint
        description: Items in the snapshot; NULL without a corpus.
      - name: slots
        data_type: bigint
        description: Rows logged before as-of.
      - name: distinct_items
        data_type: bigint
        description: Distinct ids on record, deleted ones included.
      - name: distinct_live
        data_type: bigint
        description: Distinct ids on record that are still in the snapshot.
      - name: served_then_deleted
        data_type: bigint
        description: Distinct ids on record that are no longer in the snapshot.
      - name: coverage
        data_type: double
        config: {meta: {unit: share}}
        description: distinct_live / live items.
      - name: capacity_ratio
        data_type: double
        description: Slots / live items.
      - name: uniform_coverage
        data_type: double
        config: {meta: {unit: share}}
        description: The coverage expected if slots were filled at random. A reference, not a policy.

unit_tests:
  - name: deleted_ids_count_as_served_and_stay_out_of_coverage
    model: surface_summary
    given:
      - input: source('audit', 'run')
        rows: [{snapshot_id: 1, snapshots: 1}]
      - input: ref('int_surfaces')
        rows:
          - {surface: brief, has_events: true, has_counter: false, is_observed: true}
          - {surface: search, has_events: false, has_counter: false, is_observed: false}
      - input: ref('int_tombstones')
        rows: []
      - input: ref('int_live_items')
        rows: [{item_id: a}, {item_id: b}, {item_id: c}, {item_id: d}]
      - input: ref('int_item_records')
        rows: [{surface: brief, item_id: a, slots: 1}, {surface: brief, item_id: gone, slots: 1}]
    expect:
      format: csv
      rows: |
        surface,distinct_items,distinct_live,served_then_deleted,coverage,uniform_coverage
        brief,2,1,1,0.25,0.4375
        search,,,,,

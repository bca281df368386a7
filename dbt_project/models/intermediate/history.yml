models:
  - name: int_item_steps
    description: >-
      One row per changed item and snapshot, from the baseline snapshot on.
  - name: int_known_items
    description: One row per id that has a record and was in a snapshot, with its deletion time.

unit_tests:
  - name: a_backup_loaded_in_between_is_no_step_of_the_week
    model: int_item_steps
    given:
      - input: source('audit', 'run')
        rows: [{baseline_id: 1, snapshot_id: 3, snapshot_as_of: "2026-01-12"}]
      - input: source('audit', 'loads')
        rows:
          - {load_id: 1, as_of: "2026-01-05", snapshot_items: 1}
          - {load_id: 2, as_of: "2025-06-01", snapshot_items: 1}
          - {load_id: 3, as_of: "2026-01-12", snapshot_items: 2}
      - input: ref('stg_item_changes')
        rows:
          - {snapshot_id: 1, item_id: a, change: added, access_count: 5}
          - {snapshot_id: 2, item_id: a, change: changed, access_count: 1}
          - {snapshot_id: 3, item_id: a, change: changed, access_count: 7}
          - {snapshot_id: 3, item_id: b, change: added, access_count: 4}
    expect:
      format: csv
      rows: |
        item_id,is_baseline,is_live,counter_step
        a,true,true,5
        a,false,true,2
        b,true,false,
        b,false,true,4

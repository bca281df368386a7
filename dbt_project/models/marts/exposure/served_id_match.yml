models:
  - name: served_id_match
    config: {meta: {by_surface: true}}
    description: One row per surface that has served ids, where there is a corpus to match them to.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: served_ids
        data_type: bigint
        description: Distinct ids in the surface's log.
      - name: known_ids
        data_type: bigint
        description: Those that are in any snapshot so far.
      - name: misspelt_ids
        data_type: bigint
        description: Others that differ from a stored id only by case, leading zeros or a final .0.
      - name: served_example
        data_type: varchar
        description: A served id that no snapshot has.
      - name: stored_example
        data_type: varchar
        description: A stored id to compare it with.
      - name: is_mismatched
        data_type: boolean
        description: The log and the corpus seem to name items differently, so no figure joins them.

unit_tests:
  - name: foreign_ids_are_a_mismatch_and_deleted_ones_are_not
    model: served_id_match
    given:
      - &run
        input: source('audit', 'run')
        rows: [{snapshot_id: 1}]
      - &settings
        input: source('audit', 'settings')
        rows: [{key: checks.served_ids_match.threshold, value: 0.1}]
      - &corpus
        input: ref('stg_item_changes')
        format: csv
        rows: |
          snapshot_id,item_id
          1,099
          1,100
          1,101
          2,c
      - input: ref('int_serve_totals')
        format: csv
        rows: |
          surface,item_id
          brief,a
          brief,b
          brief,c
          search,100
          search,gone
          search,gone too
    expect:
      rows:
        - {surface: brief, served_ids: 3, known_ids: 0, is_mismatched: true}
        - {surface: search, served_ids: 3, known_ids: 1, is_mismatched: false}

  - name: ids_that_lost_their_zeros_are_a_mismatch_though_most_match
    model: served_id_match
    given:
      - *run
      - *settings
      - *corpus
      - input: ref('int_serve_totals')
        rows:
          - {surface: brief, item_id: "99"}
          - {surface: brief, item_id: "100"}
          - {surface: brief, item_id: "101"}
    expect:
      rows: [{known_ids: 2, misspelt_ids: 1, stored_example: "099", is_mismatched: true}]

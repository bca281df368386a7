models:
  - name: lorenz_curve
    config: {meta: {by_surface: true}}
    description: Points of the Lorenz curve of the week's slots, per surface and universe.
    columns:
      - name: surface
        data_type: varchar
        description: brief (pushed to the agent) or search (pulled on demand).
      - name: universe
        data_type: varchar
        description: served (ids with a slot) or corpus (live items, those with none included).
      - name: item_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of items, from the least served upwards.
      - name: slot_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of slots that they took.

unit_tests:
  - name: the_corpus_curve_is_flat_over_unserved_items
    model: lorenz_curve
    given:
      - input: ref('surface_summary')
        rows: [{surface: brief, live_items: 4}]
      - input: ref('week_items')
        rows:
          - {surface: brief, rank: 1, slots: 3, is_live: true}
          - {surface: brief, rank: 2, slots: 1, is_live: true}
    expect:
      format: csv
      rows: |
        universe,item_share,slot_share
        served,0,0
        served,0.5,0.25
        served,1,1
        corpus,0,0
        corpus,0.5,0
        corpus,0.75,0.25
        corpus,1,1

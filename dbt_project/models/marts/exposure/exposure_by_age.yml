models:
  - name: exposure_by_age
    description: One row per age cohort that has live items.
    columns:
      - name: age_order
        data_type: integer
        description: The cohort's place, youngest first.
      - name: age
        data_type: varchar
        description: The cohort. Age runs from the content date, else creation.
      - name: items
        data_type: bigint
        description: Live items in the group.
      - name: exposed
        data_type: bigint
        description: Those with a record on an observed surface; NULL if none is observed.
      - name: no_record
        data_type: bigint
        description: Those with a record on no observed surface.
      - name: exposed_share
        data_type: double
        config: {meta: {unit: share}}
        description: exposed / items.
      - name: in_brief
        data_type: bigint
        description: Those logged in a brief; NULL if briefs are not observed.
      - name: in_search
        data_type: bigint
        description: Those with a search event or a positive counter; NULL if search is not observed.
      - name: in_both
        data_type: bigint
        description: Those on both surfaces; NULL unless both are observed.

unit_tests:
  - name: cohorts_are_half_open_and_undated_items_are_kept
    model: exposure_by_age
    given:
      - input: ref('item_exposure')
        rows: [{age_days: -1}, {age_days: 6.99}, {age_days: 7}, {age_days: 28}, {age_days: 84}, {age_days: null}]
    expect:
      rows:
        - {age: under 1 week, items: 2}
        - {age: 1 to 4 weeks, items: 1}
        - {age: 4 to 12 weeks, items: 1}
        - {age: over 12 weeks, items: 1}
        - {age: undated, items: 1}

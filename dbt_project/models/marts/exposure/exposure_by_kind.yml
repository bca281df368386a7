models:
  - name: exposure_by_kind
    description: One row per kind of live item, however small.
    columns:
      - name: kind
        data_type: varchar
        description: The kind, or (none).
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
  - name: small_kinds_stay_and_an_unobserved_surface_is_null
    model: exposure_by_kind
    given:
      - input: ref('item_exposure')
        rows:
          - {kind: big, in_brief: true, is_exposed: true}
          - {kind: big, in_brief: false, is_exposed: false}
          - {kind: tiny, in_brief: false, is_exposed: false}
    expect:
      format: csv
      rows: |
        kind,items,exposed,no_record,exposed_share,in_search,in_both
        big,2,1,1,0.5,,
        tiny,1,0,1,0,,

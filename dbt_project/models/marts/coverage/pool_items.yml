models:
  - name: pool_items
    config: {meta: {needs: [corpus, pool]}}
    description: >-
      One row per item that the coverage channel may serve at as-of, keyed by item_id.
    columns:
      - name: item_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: title
        data_type: varchar
        description: The item's title. Reports show it only on request.
      - name: age_days
        data_type: double
        description: Fractional days from the content date, else creation, to as-of.
      - name: last_brief_at
        data_type: timestamp
        description: The last time that a brief held it, before as-of.
      - name: in_global
        data_type: boolean
        description: It is in the global sub-pool.
      - name: in_local
        data_type: boolean
        description: It is in the local sub-pool of an agent or scope seen in the week.
      - name: is_never_served
        data_type: boolean
        description: No brief was logged with it; NULL if briefs are not observed.

unit_tests:
  - name: the_window_is_inclusive_and_an_item_counts_once
    model: pool_items
    given:
      - input: ref('int_pool_paths')
        rows: [{sub_pool: global, path: p, window_days: 30}, {sub_pool: local, path: p, window_days: 7}]
      - input: ref('item_exposure')
        format: csv
        rows: |
          item_id,path,age_days,is_above_floor,in_brief
          future,p,-2,true,true
          at_the_edge,p,30,true,false
          too_old,p,30.01,true,false
          undated,p,,true,false
          minor,p,1,false,false
    expect:
      rows:
        - {item_id: future, in_local: true, is_never_served: false}
        - {item_id: at_the_edge, in_local: false, is_never_served: true}

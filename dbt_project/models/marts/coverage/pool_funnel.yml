models:
  - name: pool_funnel
    description: One row per condition of eligibility, at as-of.
    columns:
      - name: step
        data_type: integer
        description: The order in which removed and remaining apply the conditions.
      - name: condition
        data_type: varchar
        description: The condition, in words.
      - name: failing
        data_type: bigint
        description: Live items that fail it, whatever else they fail.
      - name: removed
        data_type: bigint
        description: Items that it removes from those left by the earlier steps.
      - name: remaining
        data_type: bigint
        description: Items left after it.
      - name: admitted_if_relaxed
        data_type: bigint
        description: Items that fail it and nothing else.

unit_tests:
  - name: relaxing_one_condition_admits_what_fails_only_it
    model: pool_funnel
    given:
      - input: source('audit', 'policy')
        rows: [{has_coverage: true, global_window_days: 30}]
      - input: ref('int_pool_paths')
        rows: [{path: inside, window_days: 30}]
      - input: ref('item_exposure')
        format: csv
        rows: |
          path,age_days,is_above_floor
          inside,1,true
          outside,1,true
          outside,99,false
          inside,1,false
          inside,99,true
          inside,99,true
    expect:
      rows:
        - {step: 1, failing: 2, removed: 2, remaining: 4, admitted_if_relaxed: 1}
        - {step: 2, failing: 2, removed: 1, remaining: 3, admitted_if_relaxed: 1}
        - {step: 3, failing: 3, removed: 2, remaining: 1, admitted_if_relaxed: 2}

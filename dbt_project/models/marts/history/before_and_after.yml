models:
  - name: before_and_after
    description: >-
      One row per figure and change that the config marks, keyed by system, changed_on and figure_id.
      It shows no cause.
    columns:
      - name: system
        data_type: varchar
        description: The audited system's name.
      - name: changed_on
        data_type: date
        description: The day of the change.
      - name: note
        data_type: varchar
        description: The config's notes for that day.
      - name: figure_id
        data_type: varchar
        description: The figure's key in report.json.
      - name: weeks_before
        data_type: bigint
        description: Audited weeks wholly before the change, up to four, and after the change before it.
      - name: weeks_after
        data_type: bigint
        description: Audited weeks wholly after the change, up to four, and before the next one.
      - name: mean_before
        data_type: double
        description: The figure's mean in the weeks before.
      - name: mean_after
        data_type: double
        description: The figure's mean in the weeks after.
      - name: basis
        data_type: varchar
        description: The basis of all those weeks, or estimate if they differ.
      - name: is_redefined
        data_type: boolean
        description: The figure's definition changed within those weeks.
      - name: difference
        data_type: double
        description: mean_after - mean_before, if all the weeks have one definition and one basis.

unit_tests:
  - name: sides_are_whole_weeks_of_one_definition_between_changes
    model: before_and_after
    given:
      - input: source('audit', 'changes')
        format: csv
        rows: |
          changed_on,note
          2026-01-21,k from 3 to 5
          2026-02-09,a new embedder
      - input: ref('figure_changes')
        format: csv
        rows: |
          system,week,figure_id,value,basis,is_redefined
          a,2025-12-15,f,1000,exact,false
          a,2026-01-05,f,10,exact,true
          a,2026-01-12,f,20,exact,false
          a,2026-01-19,f,500,exact,false
          a,2026-01-26,f,30,exact,false
          a,2026-02-02,f,40,exact,false
          a,2026-02-09,f,90,exact,true
    expect:
      format: csv
      rows: |
        changed_on,weeks_before,weeks_after,mean_before,mean_after,difference
        2026-01-21,2,2,15,35,20
        2026-02-09,2,1,35,90,

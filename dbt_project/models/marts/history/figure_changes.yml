models:
  - name: figure_changes
    description: >-
      One row per figure and week in which it has a value that describes the week, with the change
      from the week before, keyed by system, week and figure_id.
    columns:
      - name: system
        data_type: varchar
        description: The audited system's name.
      - name: week
        data_type: date
        description: The week's first day.
      - name: figure_id
        data_type: varchar
        description: The figure's key in report.json.
      - name: value
        data_type: double
        description: The figure's value.
      - name: basis
        data_type: varchar
        description: The basis of value.
      - name: is_redefined
        data_type: boolean
        description: Its definition differs from that of its last value, so the two are not compared.
      - name: previous
        data_type: double
        description: Last week's value, if the two are comparable.
      - name: previous_basis
        data_type: varchar
        description: The basis of previous.
      - name: change
        data_type: double
        description: value - previous, even if their bases differ.
      - name: change_size
        data_type: double
        description: The change's size, absolute for a share, and else relative to previous.

unit_tests:
  - name: only_adjacent_weeks_of_one_definition_are_compared
    model: figure_changes
    given:
      - input: ref('figure_history')
        format: csv
        rows: |
          system,week,figure_id,unit,value,describes_week,definition
          a,2026-01-05,f,count,10,true,
          a,2026-01-12,f,count,15,true,one
          a,2026-01-19,f,count,99,true,two
          a,2026-01-26,f,count,5,false,two
          a,2026-02-02,f,count,7,true,two
          b,2026-01-12,f,count,1,true,one
    expect:
      format: csv
      rows: |
        system,week,is_redefined,change,change_size
        a,2026-01-05,false,,
        a,2026-01-12,false,5,0.5
        a,2026-01-19,true,,
        a,2026-02-02,false,,
        b,2026-01-12,false,,

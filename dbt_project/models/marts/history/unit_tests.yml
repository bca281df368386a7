unit_tests:
  - name: a_counter_that_fell_shows_even_if_it_rose_again
    model: week_item_changes
    given:
      - input: ref('int_item_steps')
        format: csv
        rows: |
          item_id,as_of,is_baseline,is_live,counter_step
          reset,2026-01-05,true,true,5
          reset,2026-01-08,false,true,-5
          reset,2026-01-12,false,true,6
          rising,2026-01-05,true,true,5
          rising,2026-01-12,false,true,2
          still,2026-01-05,true,true,5
          still,2026-01-12,false,true,0
    expect:
      rows:
        - {item_id: reset, counter_rise: 6, counter_fall: 5}
        - {item_id: rising, counter_rise: 2, counter_fall: 0}

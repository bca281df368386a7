unit_tests:
  - name: incomplete_searches_are_counted_among_those_that_record_results
    model: search_record_summary
    given:
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12"}]
      - input: source('audit', 'source_kinds')
        rows: [{kind: traces, capability: counts_results}]
      - input: ref('stg_searches')
        format: csv
        rows: |
          source,searched_at
          traces,2026-01-05
          traces,2026-01-06
          traces,2026-01-07
          traces,2026-01-08
          traces,2026-01-12
          timings,2026-01-06
      - input: ref('incomplete_searches')
        rows: [{is_truncated: true}, {is_truncated: true}, {is_truncated: false}]
    expect:
      rows: [{searches: 4, truncated: 2, unrecorded: 1, incomplete: 3}]

models:
  - name: int_search_calls
    description: One row per logged search of the week, with the ranking that it asked for and got.
  - name: int_canary_calls
    description: One row per query that the canary ever sent, with the ids that came back.
  - name: int_canary_echoes
    description: One row per request in the system's own search log that the canary made.

unit_tests:
  - name: a_call_at_the_timeout_is_censored_and_an_unknown_mode_is_not_judged
    model: int_search_calls
    given:
      - input: source('audit', 'source_kinds')
        rows: [{kind: canary, capability: is_canary}]
      - input: source('audit', 'run')
        rows: [{week_start: "2026-01-05", window_end: "2026-01-12"}]
      - input: source('audit', 'settings')
        rows: [{key: retrieval.timeout_s, value: 30}, {key: retrieval.expects_semantic, value: 0}]
      - input: ref('stg_searches')
        format: csv
        rows: |
          source,searched_at,latency_ms,mode_requested,mode_used,error
          s,2026-01-05,2000,Semantic,vector+bm25,
          s,2026-01-05,30400,hybrid,FTS-only,
          s,2026-01-05,5,semantic,semantic_fallback,no key
          s,2026-01-05,9000,semantic,,ReadTimeout
          s,2026-01-05,31000,keyword,keyword,
          s,2026-01-05,7,semantic,planned,
          s,2026-01-05,8,,lexical,
          s,2026-01-12,1,semantic,lexical,
          canary,2026-01-05,1,semantic,lexical,
    expect:
      format: csv
      rows: |
        latency_s,is_judged,is_fallback,is_failed,is_censored,semantic_s
        2,true,false,false,false,2
        30.4,true,true,false,true,30
        0.005,true,true,false,false,
        9,false,false,true,true,9
        31,false,false,false,false,
        0.007,false,false,false,false,
        0.008,false,false,false,false,

  - name: a_logged_search_is_the_canarys_by_mark_or_by_time_and_results
    model: int_canary_echoes
    given:
      - input: source('audit', 'source_kinds')
        rows: [{kind: canary, capability: is_canary}]
      - input: ref('int_canary_calls')
        format: sql
        rows: |
          select 'call' as request_id, ['a', 'b'] as hit_ids,
              timestamp '2026-01-05 10:00:00' as earliest_at,
              timestamp '2026-01-05 10:00:05' as latest_at
      - input: ref('stg_requests')
        format: csv
        rows: |
          source,surface,request_id,requested_at,agent
          s,search,same,2026-01-05 10:00:02,
          s,search,other_results,2026-01-05 10:00:02,
          s,search,no_results,2026-01-05 10:00:02,
          s,search,later,2026-01-05 11:00:00,
          s,search,call,2026-01-05 12:00:00,
          s,search,signed,2026-01-05 12:00:00,memcensus-canary
      - input: ref('stg_serves')
        format: csv
        rows: |
          source,surface,request_id,item_id
          s,search,same,a
          s,search,same,b
          s,search,other_results,a
          s,search,other_results,c
          s,search,later,a
          s,search,later,b
    expect:
      rows: [{request_id: same}, {request_id: call}, {request_id: signed}]

  - name: a_counter_that_only_the_canary_raised_is_no_record
    model: int_item_records
    given:
      - input: source('audit', 'run')
        rows: [{snapshot_id: 1}]
      - input: ref('int_serve_totals')
        rows: []
      - input: ref('int_surfaces')
        rows: [{surface: search, has_counter: true}]
      - input: ref('int_canary_calls')
        format: sql
        rows: |
          select ['only', 'also', 'since'] as hit_ids,
              timestamp '2026-01-05 10:00:00' as earliest_at,
              timestamp '2026-01-05 10:00:05' as latest_at
      - input: ref('stg_item_changes')
        format: csv
        rows: |
          snapshot_id,item_id,access_count,last_accessed_at
          1,only,1,2026-01-05 10:00:02
          1,also,2,2026-01-05 10:00:02
          1,since,1,2026-01-06 10:00:02
          1,not_hit,1,2026-01-05 10:00:02
    expect:
      rows: [{item_id: also}, {item_id: since}, {item_id: not_hit}]

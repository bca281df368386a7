unit_tests:
  - name: a_canary_that_finds_nothing_has_failed_every_call
    model: check_search_answers
    given:
      - input: ref('retrieval_summary')
        rows:
          - {semantic_calls: 8, judged_calls: 6, failed_calls: 2}
          - {semantic_calls: 9, judged_calls: 9, failed_calls: 0}
          - {semantic_calls: 7, judged_calls: 0, failed_calls: 0}
      - input: ref('canary_summary')
        rows:
          - {calls: 4, errors: 0, verdict: down}
          - {calls: 5, errors: 0, verdict: semantic works}
    expect:
      rows:
        - {witness: log, calls: 8, failed_share: 0.25}
        - {witness: log, calls: 9, failed_share: 0}
        - {witness: canary, calls: 4, failed_share: 1}
        - {witness: canary, calls: 5, failed_share: 0}

  - name: a_busy_day_and_the_canarys_verdict_are_judged_beside_the_week
    model: check_semantic_fallback
    given:
      - input: ref('retrieval_summary')
        rows: [{judged_calls: 960, fallback_share: 0.025}]
      - input: ref('retrieval_days')
        rows:
          - {day: "2026-01-05", judged_calls: 20, fallback_share: 0.25}
          - {day: "2026-01-06", judged_calls: 19, fallback_share: 1}
          - {day: "2026-01-07", judged_calls: 921, fallback_share: 0}
      - input: ref('canary_summary')
        rows:
          - {ran: bad run, paraphrases: 5, paraphrases_found: 0, verdict: lexical only}
          - {ran: good run, paraphrases: 5, paraphrases_found: 4, verdict: semantic works}
    expect:
      rows:
        - {period: the week, fallback_share: 0.025}
        - {period: "2026-01-05", fallback_share: 0.25}
        - {period: "2026-01-07", fallback_share: 0}
        - {period: bad run, fallback_share: 1}
        - {period: good run, fallback_share: 0}

  - name: a_percentile_that_was_cut_off_has_no_headroom
    model: check_timeout_headroom
    given:
      - input: ref('retrieval_summary')
        rows:
          - {timeout_s: 40, timeout_headroom_s: 30, is_p95_censored: false}
          - {timeout_s: 40, timeout_headroom_s: 30, is_p95_censored: true}
    expect:
      rows:
        - {is_p95_censored: false, headroom_share: 0.75}
        - {is_p95_censored: true, headroom_share: 0}

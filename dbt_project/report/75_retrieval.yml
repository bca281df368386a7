id: retrieval
title: Search health
lead:
  - The week's log has {retrieval.calls} searches, counting any that failed or lack their results.
  - "{retrieval.fallback_share} of the calls that asked for semantic ranking got lexical ranking."
  - The timeout leaves the semantic path {retrieval.timeout_headroom_s} s to spare.
  - The canary found {canary.control_share} of its records by their own words.
  - It found {canary.paraphrase_share} by a paraphrase.

figures:
  - id: retrieval.calls
    label: Search calls
    value: retrieval_summary.calls
    universe: &calls The week's logged searches
    needs: [retrieval.calls]
  - id: retrieval.semantic_calls
    label: Calls that asked for semantic ranking
    value: retrieval_summary.semantic_calls
    universe: *calls
    needs: [retrieval.asked]
  - id: retrieval.fallback_share
    label: Semantic calls served by the fallback
    value: retrieval_summary.fallback_share
    notable_change: 0.02
    unit: share
    numerator: fallback_calls
    denominator: judged_calls
    universe: Calls that asked for semantic ranking and say which they got
    needs: [retrieval.modes]
    headline: 7
  - id: retrieval.failed_calls
    label: Semantic calls that ended in an error
    value: retrieval_summary.failed_calls
    universe: &asked Calls that asked for semantic ranking
    needs: [retrieval.asked]
  - id: retrieval.censored_calls
    label: Semantic calls cut off by the timeout
    value: retrieval_summary.censored_calls
    universe: *asked
    needs: [retrieval.asked, retrieval.timeout]
  - id: retrieval.latency_p95_s
    label: Seconds that callers waited, 95th percentile
    value: retrieval_summary.latency_p95_s
    notable_change: 0.25
    unit: number
    universe: The week's timed searches, in any mode
    needs: [retrieval.calls]
    undefined: The search log has no latency.
  - id: retrieval.semantic_p95_s
    label: Seconds that the semantic path takes, 95th percentile
    value: retrieval_summary.semantic_p95_s
    unit: number
    universe: &timed Calls that finished the semantic path, or were cut off in it
    needs: [retrieval.time]
  - id: retrieval.timeout_headroom_s
    label: Seconds of headroom under the timeout
    value: retrieval_summary.timeout_headroom_s
    unit: number
    universe: *timed
    needs: [retrieval.asked, retrieval.timeout, retrieval.headroom]
    headline: 17
  - id: canary.paraphrase_share
    label: Canary records found by a paraphrase
    value: canary_summary.paraphrase_share
    notable_change: 0.1
    unit: share
    numerator: paraphrases_found
    denominator: paraphrases
    universe: "The run of {ran}; verdict: {verdict}"
    needs: [canary.judged]
    headline: 8
  - id: canary.control_share
    label: Canary records found by their own words
    value: canary_summary.control_share
    unit: share
    numerator: controls_found
    denominator: controls
    universe: "The run of {ran}; verdict: {verdict}"
    needs: [canary]
    headline: 18
  - id: canary.latency_p50_s
    label: Seconds to answer a paraphrase, median
    value: canary_summary.latency_p50_s
    unit: number
    universe: The run of {ran}
    needs: [canary]
    undefined: No paraphrase was answered.
  - id: canary.only_exposure
    label: Items that only the canary's searches returned
    value: canary_summary.only_canary_items
    universe: Ids in the search log; they do not count as reached
    needs: [canary, search.events]
    undefined: No search results are logged.

charts:
  - id: fallback
    title: Share of semantic calls served by the fallback
    table: fallback_days
    alt: In the week, {retrieval.fallback_share} fell back.
    spec:
      height: 160
      encoding:
        x: &day {field: day, type: ordinal, title: null, axis: {labelAngle: 0, labelExpr: "slice(datum.value, 5)"}}
        y: {field: fallback_share, type: quantitative, title: null, axis: {format: "%", tickCount: 4}, scale: {domain: [0, 1]}}
      layer:
        - mark: {type: bar, color: "#d0522f", width: 32}
        - mark: {type: text, dy: -7}
          encoding: {text: {field: fallback_share, format: ".0%"}}
  - id: latency
    title: Seconds that callers waited, by day
    table: latency_days
    alt: The week's 95th percentile is {retrieval.latency_p95_s} seconds.
    spec:
      height: 160
      transform:
        - {fold: [latency_p50_s, latency_p95_s, timeout_s]}
        - {filter: isValid(datum.value)}
        - {calculate: "{'latency_p50_s': 'Median', 'latency_p95_s': '95th percentile', 'timeout_s': 'Timeout'}[datum.key]", as: series}
      mark: {type: line, point: true}
      encoding:
        x: *day
        y: {field: value, type: quantitative, title: null, axis: {tickCount: 4}}
        color:
          field: series
          sort: [Median, 95th percentile, Timeout]
          scale: {range: ["#1a9e8f", "#2f74d0", "#d0522f"]}

tables:
  - id: retrieval_days
    title: Searches by day
    order_by: day
    needs: [retrieval.calls]
    folded: true
    columns: {day: Day, calls: Calls, fallback_calls: Fell back, fallback_share: Share, latency_p50_s: Median (s), latency_p95_s: 95th percentile (s), is_partial: Partial}
  - id: fallback_days
    title: Days with a fallback share
    model: retrieval_days
    where: fallback_share is not null
    order_by: day
    needs: [retrieval.modes]
  - id: latency_days
    title: Days with a latency
    model: retrieval_days
    where: latency_p95_s is not null
    order_by: day
    needs: [retrieval.calls]
  - id: canary_calls
    title: The canary's queries
    order_by: searched_at
    needs: [canary]
    note: A decoy is about nothing in the store, and shows what the search returns for any query.
    columns: {target_id: Record, query: Query, outcome: Outcome, results: Results, latency_s: Seconds, error: Error}

models:
  - name: retrieval_summary
    description: One row for the week's logged searches. retrieval_evidence says what it can show.
    columns:
      - name: calls
        data_type: bigint
        description: Logged searches.
      - name: semantic_calls
        data_type: bigint
        description: Those that asked for semantic ranking.
      - name: judged_calls
        data_type: bigint
        description: Those of them that say which ranking they got.
      - name: fallback_calls
        data_type: bigint
        description: Those that got lexical ranking.
      - name: failed_calls
        data_type: bigint
        description: Calls for semantic ranking that ended in an error and no ranking.
      - name: censored_calls
        data_type: bigint
        description: Calls whose semantic path was cut off.
      - name: calls_with_mode
        data_type: bigint
        description: Calls that say which ranking they got, whatever they asked for.
      - name: unclear_calls
        data_type: bigint
        description: Calls that may have fallen back, where the log does not say.
      - name: other_fallback_calls
        data_type: bigint
        description: Fallbacks that are not known to have been cut off.
      - name: latency_p95_s
        data_type: double
        description: The 95th percentile of the time that any caller waited.
      - name: semantic_p95_s
        data_type: double
        description: The 95th percentile of the semantic path's time, with cut-off calls at their cut.
      - name: timeout_s
        data_type: double
        description: The configured timeout.
      - name: fallback_share
        data_type: double
        config: {meta: {unit: share}}
        description: fallback_calls / judged_calls.
      - name: is_p95_censored
        data_type: boolean
        description: Whether cut-off calls make semantic_p95_s only a lower bound.
      - name: timeout_headroom_s
        data_type: double
        description: timeout_s - semantic_p95_s.

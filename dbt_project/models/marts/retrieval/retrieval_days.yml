models:
  - name: retrieval_days
    description: One row per day of the week with a logged search.
    columns:
      - name: day
        data_type: date
        description: The UTC day.
      - name: is_partial
        data_type: boolean
        description: Whether the day was still open at as-of.
      - name: calls
        data_type: bigint
        description: Logged searches.
      - name: judged_calls
        data_type: bigint
        description: Those that asked for semantic ranking and say which they got.
      - name: fallback_calls
        data_type: bigint
        description: Those of them that got lexical ranking.
      - name: fallback_share
        data_type: double
        config: {meta: {unit: share}}
        description: fallback_calls / judged_calls.
      - name: errors
        data_type: bigint
        description: Calls that logged an error.
      - name: censored_calls
        data_type: bigint
        description: Calls whose semantic path was cut off.
      - name: latency_p50_s
        data_type: double
        description: The median time that a caller waited.
      - name: latency_p95_s
        data_type: double
        description: The 95th percentile of that time.
      - name: timeout_s
        data_type: double
        description: The configured timeout.

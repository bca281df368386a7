models:
  - name: check_timeout_headroom
    description: One row for the week's logged searches.
    columns:
      - name: timeout_s
        data_type: double
        description: The configured timeout.
      - name: semantic_p95_s
        data_type: double
        description: The 95th percentile of the semantic path's time.
      - name: censored_calls
        data_type: bigint
        description: Calls whose semantic path was cut off.
      - name: is_p95_censored
        data_type: boolean
        description: Whether that percentile is only a lower bound.
      - name: headroom_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of the timeout that is left at that percentile.

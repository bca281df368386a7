models:
  - name: check_semantic_fallback
    description: One row for the week's log, each day with 20 judged calls, and the latest canary run.
    columns:
      - name: witness
        data_type: varchar
        description: log or canary.
      - name: period
        data_type: varchar
        description: The week, a day, or the time of the run.
      - name: calls
        data_type: bigint
        description: Calls for semantic ranking that could be judged.
      - name: fallback_calls
        data_type: bigint
        description: Those that got lexical ranking, or for the canary missed their record.
      - name: censored_calls
        data_type: bigint
        description: Calls whose semantic path was cut off.
      - name: fallback_share
        data_type: double
        config: {meta: {unit: share}}
        description: Their share; for the canary, 1 when its verdict is lexical only, and else 0.

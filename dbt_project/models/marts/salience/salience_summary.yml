models:
  - name: salience_summary
    description: One row on the score terms that do not fade.
    columns:
      - name: never_decays
        data_type: bigint
        description: Live items with no positive retention.
      - name: stale_access
        data_type: bigint
        description: Accessed items untouched for longer than the policy's stale_after_days (60).

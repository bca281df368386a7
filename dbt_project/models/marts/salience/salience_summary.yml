models:
  - name: salience_summary
    description: One row on the score terms that do not decay.
    columns:
      - name: never_decays
        data_type: bigint
        description: Live items with no positive retention.
      - name: stale_access
        data_type: bigint
        description: Items whose last access is older than the policy's stale_after_days (60).

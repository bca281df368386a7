models:
  - name: signal_summary
    description: How many signals have a past to be judged by, and how many moved, in one row.
    columns:
      - name: watched
        data_type: bigint
        description: Signals with seven days or more, and twenty observations.
      - name: worse
        data_type: bigint
        description: Those that changed for the worse.
      - name: other
        data_type: bigint
        description: Those that changed for the better, or to a level that was accepted.

models:
  - name: check_ingestion_fresh
    description: One row per path prefix that has gained items regularly.
    columns:
      - name: path_prefix
        data_type: varchar
        description: The prefix.
      - name: active_days
        data_type: bigint
        description: Days on which it gained items, in the 8 weeks up to the last one.
      - name: last_item_at
        data_type: timestamp
        description: When its newest item was created.
      - name: longest_pause_days
        data_type: bigint
        description: The most days between two active days.
      - name: silent_days
        data_type: double
        description: Days from its newest item to the snapshot.
      - name: overdue_days
        data_type: double
        description: silent_days where that is over twice the longest pause; else 0.

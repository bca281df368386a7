models:
  - name: check_ingestion_fresh
    description: One row per feed that has gained items regularly. The whole store is a feed too.
    columns:
      - name: path_prefix
        data_type: varchar
        description: "The prefix, with * for a user's folder; or (whole store), or (no path)."
      - name: active_days
        data_type: bigint
        description: Recent days on which it gained items, at most 14.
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
        description: silent_days where the feed is regular and that is over twice its longest pause, unless the system is idle; else 0.
      - name: is_whole_store
        data_type: boolean
        description: The feed is all of the store.

models:
  - name: check_recording_alive
    description: One row per counter, recall store or request log that should be written all the time.
    columns:
      - name: instrument
        data_type: varchar
        description: Its name.
      - name: last_written_at
        data_type: timestamp
        description: When it was last written, or when it began if it never was.
      - name: rows_since
        data_type: bigint
        description: Requests or new items since then.
      - name: silent_days
        data_type: double
        description: Days from then to the last of those; 0 under 10 of them.
      - name: cause
        data_type: varchar
        description: What its silence would mean, such as never recalled or log ended.
      - name: store_entries
        data_type: bigint
        description: A recall store's entries.
      - name: note
        data_type: varchar
        description: What the source says that this log cannot see.

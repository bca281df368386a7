models:
  - name: loading_summary
    description: One row, on what sessions are given at their start and whether they read more.
    columns:
      - name: capped_files
        data_type: bigint
        description: Files that are loaded up to a known cap.
      - name: uncounted_files
        data_type: bigint
        description: Files that are cut at an unknown line.
      - name: lines_beyond_cap
        data_type: bigint
        description: Lines of those files that never load.
      - name: has_index
        data_type: boolean
        description: The store has an index file with something in it.
      - name: sessions
        data_type: bigint
        description: Sessions before as-of.
      - name: week_sessions
        data_type: bigint
        description: Those that began in the week.
      - name: week_missed
        data_type: bigint
        description: The week's sessions that were given no memory, though there was an index.
      - name: week_missed_since
        data_type: timestamp
        description: When the first of those began.
      - name: missed_in_a_row
        data_type: bigint
        description: Such sessions since the last one that was given memory.
      - name: missed_since
        data_type: timestamp
        description: When the first of those began.
      - name: sessions_with_memory
        data_type: bigint
        description: Sessions that were given memory.
      - name: sessions_since_read
        data_type: bigint
        description: Sessions that were told of records, since one was last opened.
      - name: unread_since
        data_type: timestamp
        description: When the first of those began.
      - name: records
        data_type: bigint
        description: Live items.
      - name: last_read_at
        data_type: timestamp
        description: When a record was last opened.

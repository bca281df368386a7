models:
  - name: check_instrument_alive
    description: One row per column that should be written all the time, and one for the delivery log.
    columns:
      - name: instrument
        data_type: varchar
        description: Its name.
      - name: last_written_at
        data_type: timestamp
        description: When it was last written.
      - name: rows_since
        data_type: bigint
        description: Rows or requests since then.
      - name: silent_days
        data_type: double
        description: Days from then to the last of those rows; 0 under 10 rows.

models:
  - name: check_records_read
    description: One row, once a record has been opened or enough sessions could have opened one.
    columns:
      - name: records
        data_type: bigint
        description: Live items.
      - name: first_day
        data_type: date
        description: The day of the first session since the last read.
      - name: last_read_day
        data_type: date
        description: The day on which a record was last opened.
      - name: sessions_without_read
        data_type: bigint
        description: Sessions since then, or 0 while that pause is ordinary.

models:
  - name: check_memory_loaded
    description: One row, once a session has been given the index, or enough have gone without it.
    columns:
      - name: has_stopped
        data_type: boolean
        description: The missed sessions are the latest ones, with no other between them.
      - name: week_sessions
        data_type: bigint
        description: Sessions that began in the week.
      - name: sessions_with_memory
        data_type: bigint
        description: Sessions that were ever given memory.
      - name: missed_sessions
        data_type: bigint
        description: Sessions with no memory, if they are the latest or a third of the week's.
      - name: first_day
        data_type: date
        description: The day on which the first of them began.

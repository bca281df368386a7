models:
  - name: rejected_rows
    description: >-
      One row per unreadable row or value, in any log so far or in the run's snapshot.
    columns:
      - name: source
        data_type: varchar
        description: The source kind.
      - name: table_name
        data_type: varchar
        description: The archive table that it was meant for.
      - name: file
        data_type: varchar
        description: The source file's name.
      - name: location
        data_type: varchar
        description: Its line, or its table and row.
      - name: reason
        data_type: varchar
        description: What is wrong with it.
      - name: is_row_kept
        data_type: boolean
        description: Only a value was unreadable, and the row is archived without it.
      - name: outcome
        data_type: varchar
        description: is_row_kept, in words.

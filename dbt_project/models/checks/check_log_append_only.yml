models:
  - name: check_log_append_only
    description: One row per read, since the last audit, of a log that should only grow.
    columns:
      - name: source
        data_type: varchar
        description: The source kind.
      - name: noticed_at
        data_type: timestamp
        description: The as-of of the load.
      - name: rows_before
        data_type: bigint
        description: Rows that the log had at the load before.
      - name: is_edited
        data_type: boolean
        description: An older row now names another item.
      - name: rows_gone
        data_type: bigint
        description: Rows that it no longer has.
      - name: rows_changed
        data_type: bigint
        description: rows_gone, and one more for an edit.

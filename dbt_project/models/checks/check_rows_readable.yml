models:
  - name: check_rows_readable
    description: One row per source that the archive has read.
    columns:
      - name: source
        data_type: varchar
        description: The source kind.
      - name: unreadable
        data_type: bigint
        description: Its unreadable rows and values.
      - name: example
        data_type: varchar
        description: One of them, with its place and cause.

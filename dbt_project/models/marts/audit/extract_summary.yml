models:
  - name: extract_summary
    description: One row on what could not be read.
    columns:
      - name: rejected_rows
        data_type: bigint
        description: Rows left out as unreadable, in any log so far or in this snapshot.
      - name: unreadable_values
        data_type: bigint
        description: Values left empty in rows that were kept.
      - name: deferred_rows
        data_type: bigint
        description: Half-written last lines, which the next run reads.

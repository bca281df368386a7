models:
  - name: deleted_summary
    description: One row on the deletions that the store itself records.
    columns:
      - name: items
        data_type: bigint
        description: Items that the snapshot marks as deleted by as-of; NULL where it marks none.

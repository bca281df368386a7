models:
  - name: reingested_summary
    description: One row on content that lost its record by changing id; none with one snapshot.
    columns:
      - name: items
        data_type: bigint
        description: Live items with no record whose content had one under an id since deleted.

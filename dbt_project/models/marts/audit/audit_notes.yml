models:
  - name: audit_notes
    description: One row per remark that a reader needs before the figures.
    columns:
      - name: note
        data_type: varchar
        description: The remark.

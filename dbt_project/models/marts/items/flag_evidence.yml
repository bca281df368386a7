models:
  - name: flag_evidence
    description: Whether the sources have the texts and vectors that flags rest on.
    config: {tags: [evidence]}
    columns:
      - name: evidence_id
        data_type: varchar
        description: What can be measured.
      - name: basis
        data_type: varchar
        description: exact, estimate or not_measurable.
      - name: reason
        data_type: varchar
        description: Why it is not exact.

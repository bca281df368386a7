models:
  - name: concentration_evidence
    config: {tags: [evidence]}
    description: One row per kind of evidence for each surface's week.
    columns:
      - name: evidence_id
        data_type: varchar
        description: What figures and checks name under needs.
      - name: basis
        data_type: varchar
        description: exact, lower_bound, upper_bound, estimate or not_measurable.
      - name: reason
        data_type: varchar
        description: Why the basis is not exact, and what to log to fix that.

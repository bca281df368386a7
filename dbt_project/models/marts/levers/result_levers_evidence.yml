models:
  - name: result_levers_evidence
    config: {tags: [evidence]}
    description: One row per surface, on whether its log can show what a lever would do.
    columns:
      - name: evidence_id
        data_type: varchar
        description: What figures and checks name under needs.
      - name: basis
        data_type: varchar
        description: exact, estimate or not_measurable.
      - name: reason
        data_type: varchar
        description: Why the basis is not exact, and what to log to fix that.

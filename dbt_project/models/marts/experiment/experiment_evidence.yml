models:
  - name: experiment_evidence
    config: {tags: [evidence]}
    description: >-
      One row for each thing that a holdout or a trial can show.
    columns:
      - name: evidence_id
        data_type: varchar
        description: What figures and checks name under needs.
      - name: basis
        data_type: varchar
        description: exact or not_measurable.
      - name: reason
        data_type: varchar
        description: Why it is not measurable, and what to do about that.

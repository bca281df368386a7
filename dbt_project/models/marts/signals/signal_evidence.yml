models:
  - name: signal_evidence
    description: Whether any signal has a past to be judged by.
    config: {tags: [evidence, urgent]}
    columns:
      - name: evidence_id
        data_type: varchar
        description: What can be measured.
      - name: basis
        data_type: varchar
        description: exact or not_measurable.
      - name: reason
        data_type: varchar
        description: Why it is not.

models:
  - name: recall_evidence
    description: What the canary's runs can show of recall.
    config: {tags: [evidence]}
    columns:
      - name: evidence_id
        data_type: varchar
        description: What a figure or check needs.
      - name: basis
        data_type: varchar
        description: How sure that is.
      - name: reason
        data_type: varchar
        description: Why, unless it is exact.

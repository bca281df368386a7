models:
  - name: isolation_evidence
    config: {tags: [evidence, urgent]}
    description: One row per kind of evidence on leaks. owners.isolation needs every slot to be judged, and
      owners.isolation_seen is missing where that fails in a system with several users.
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

models:
  - name: outcome_associations
    description: >-
      The mean outcome with and without each item, each kind, any memory and any use, among the
      outcomes that joined. It shows no cause. Each side has at least 10 outcomes, and there are no
      rows where a holdout ran.
    columns:
      - name: level
        data_type: varchar
        description: item, kind, served or used.
      - name: outcomes_with
        data_type: bigint
        description: The outcomes of tasks or requests that had it.
      - name: item_id
        data_type: varchar
        description: The item, at that level.
      - name: compared
        data_type: varchar
        description: What is compared, at the other levels.
      - name: outcomes_without
        data_type: bigint
        description: The other outcomes.
      - name: mean_with
        data_type: double
        description: The mean outcome with it.
      - name: mean_without
        data_type: double
        description: The mean outcome without it.
      - name: difference
        data_type: double
        description: mean_with - mean_without.

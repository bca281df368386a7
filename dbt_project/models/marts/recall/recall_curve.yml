models:
  - name: recall_curve
    description: One row per kind of query and setting of the search, with the recall that it would give.
    columns:
      - name: origin
        data_type: varchar
        description: generated or labelled.
      - name: setting
        data_type: varchar
        description: k or threshold, or asked for a `what-if`.
      - name: k
        data_type: bigint
        description: The most results. NULL is today's.
      - name: min_score
        data_type: double
        description: The lowest score that is returned.
      - name: max_distance
        data_type: double
        description: The highest, where lower is better.
      - name: queries
        data_type: bigint
        description: The queries.
      - name: recall_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share that would find their memory.
      - name: change_share
        data_type: double
        config: {meta: {unit: share}}
        description: That less today's.

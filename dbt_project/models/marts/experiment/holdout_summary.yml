models:
  - name: holdout_summary
    description: >-
      One row of a holdout's counts, cumulative to as-of.
    columns:
      - name: outcome
        data_type: varchar
        description: The outcome's name.
      - name: better
        data_type: varchar
        description: higher or lower.
      - name: tasks
        data_type: bigint
        description: Tasks with a random draw.
      - name: tasks_with_outcome
        data_type: bigint
        description: Those that have an outcome.
      - name: helps
        data_type: bigint
        description: Items that help.
      - name: hurts
        data_type: bigint
        description: Items that hurt.
      - name: unknown
        data_type: bigint
        description: Items with no verdict.
      - name: items
        data_type: bigint
        description: Rows of item_effects.
      - name: answer
        data_type: varchar
        description: Whether memory as a whole helped, in a sentence.

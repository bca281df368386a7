models:
  - name: check_values_plausible
    description: One row per sort of value in the week's log that cannot be right.
    columns:
      - name: fault
        data_type: varchar
        description: flat_scores, scores_against_ranks, served_before_written or short_searches.
      - name: affected
        data_type: bigint
        description: The searches or results that show it.
      - name: says
        data_type: varchar
        description: It, in a sentence.
      - name: item_id
        data_type: varchar
        description: For a fault of items, which has a row for each, the item.

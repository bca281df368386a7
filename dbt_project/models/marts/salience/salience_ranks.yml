models:
  - name: salience_ranks
    description: One row per live item in the week's briefs, ranked among those items.
    columns:
      - name: item_id
        data_type: varchar
        data_tests:
          - unique: {config: {tags: [integrity, keys]}}
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: title
        data_type: varchar
        description: The item's title. Reports show it only on request.
      - name: slots
        data_type: bigint
        description: Its brief slots in the week.
      - name: days_since_last_access
        data_type: bigint
        description: Calendar days from the last tracked search that touched it to as-of.
      - name: salience
        data_type: double
        description: The policy's score at as-of.
      - name: salience_without_access
        data_type: double
        description: The score with the access count at zero and recency kept.
      - name: salience_never_accessed
        data_type: double
        description: The score with no access history, so recency runs from the item's own date.
      - name: rank
        data_type: bigint
        description: Its place by salience; a tie shares the best place.
      - name: rank_without_access_best
        data_type: bigint
        description: The best place of its tie once access counts are zero.
      - name: rank_without_access_worst
        data_type: bigint
        description: The worst place of that tie.
      - name: rank_never_accessed_best
        data_type: bigint
        description: The best place of its tie with no access history at all.
      - name: rank_never_accessed_worst
        data_type: bigint
        description: The worst place of that tie.

unit_tests:
  - name: a_tie_has_a_best_and_a_worst_rank
    model: salience_ranks
    given:
      - input: ref('week_items')
        rows: [{surface: brief, item_id: a}, {surface: brief, item_id: b}, {surface: brief, item_id: c}]
      - input: ref('item_salience')
        rows:
          - {item_id: a, salience: 0.9, salience_without_access: 0.6}
          - {item_id: b, salience: 0.8, salience_without_access: 0.6}
          - {item_id: c, salience: 0.7, salience_without_access: 0.7}
          - {item_id: unserved, salience: 1, salience_without_access: 1}
    expect:
      rows:
        - {item_id: a, rank: 1, rank_without_access_best: 2, rank_without_access_worst: 3}
        - {item_id: b, rank: 2, rank_without_access_best: 2, rank_without_access_worst: 3}
        - {item_id: c, rank: 3, rank_without_access_best: 1, rank_without_access_worst: 1}

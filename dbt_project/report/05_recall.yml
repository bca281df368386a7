id: recall
title: Recall
when_any: [recall.generated is measurable, recall.labelled is measurable]
lead:
  - The search found the memory for {recall.labelled} of the labelled questions.
  - It found {recall.generated} of a sample of the memories by a few of their own words.
caveat: Generated queries detect a change. Their level is not the recall of real questions.

figures:
  - id: recall.labelled
    label: Labelled questions that found their memory
    value: recall_summary.labelled_share
    unit: share
    numerator: labelled_found
    denominator: labelled_queries
    universe: &run The canary's run of {ran}
    needs: [recall.labelled]
    notable_change: 0.025
    headline: -2
  - id: recall.generated
    label: Generated queries that found their memory
    value: recall_summary.generated_share
    unit: share
    numerator: generated_found
    denominator: generated_queries
    universe: *run
    needs: [recall.generated]
    notable_change: 0.025
    headline: -1
  - id: recall.deleted_questions
    label: Labelled questions whose memories were all deleted
    value: recall_summary.deleted_questions
    universe: *run
    needs: [recall.labelled]

charts:
  - id: recall_by_k
    title: Recall if the search returned k results
    table: recall_by_k
    least_rows: 3
    alt: Recall against k, on a log axis, for each kind of query.
    spec:
      height: 180
      mark: {type: line, point: true}
      encoding:
        x: {field: k, type: quantitative, scale: {type: log}, axis: {values: [1, 2, 3, 5, 10, 20, 50, 100]}}
        y: {field: recall_share, type: quantitative, title: null, axis: {format: "%", tickCount: 4}, scale: {domain: [0, 1]}}
        color: {field: origin, scale: {range: ["#2f74d0", "#1a9e8f"]}}

tables:
  - id: recall_by_k
    title: Recall at each k
    model: recall_curve
    where: setting = 'k'
    order_by: origin desc, k
    needs: [recall.run]
    folded: true
    note: Try another as in `memcensus what-if --k 8`.
    columns: {origin: Queries, k: k, recall_share: Recall, change_share: Against today}
  - id: recall_by_threshold
    title: Recall at each threshold, with today's k
    model: recall_curve
    where: setting = 'threshold'
    order_by: origin desc, min_score, max_distance desc
    needs: [recall.run]
    folded: true
    columns: {origin: Queries, min_score: Score at least, max_distance: Distance at most, recall_share: Recall, change_share: Against today}
  - id: recall_missed
    title: Memories that were missed
    model: recall_queries
    where: not is_found
    order_by: origin desc, outcome, place, item_id
    needs: [recall.run]
    folded: true
    note: "`memcensus explain ITEM --query TEXT --user ID` asks the live search why."
    columns: {item_id: Item, origin: Query, user_id: Asked as, outcome: Outcome, place: Rank}

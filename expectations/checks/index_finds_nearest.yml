kind: health
severity: fail
title: The vector index returns what an exact search does
problem: The vector index hides rows from filtered searches
priority: 4
answers: recall
rule: >-
  Under an owner's filter, and by the plan that the database chooses, searches for 10 rows return at
  least the threshold's share of those that an exact search does.
threshold: 0.8
needs: [vectors.trials]
subject: index_name
seen: >-
  A search within one owner's items returns {{ '%.1f' % rows[0].mean_returned }} rows on average,
  where an exact one returns {{ '%.1f' % rows[0].mean_expected }}. It finds
  {{ rows[0].matched_share | share }} of the nearest.
why: An approximate index takes its candidates first, and the filter then throws most of them away.
advice: >-
  Set `hnsw.iterative_scan` or `ivfflat.iterative_scan` to `relaxed_order` for the database, or index
  the owner's key. If the application sets that for its own sessions, add it to the source's url as
  `options`.
sample: [index_name, owner_id, searches, expected, returned, matched]
sample_order: matched / expected, owner_id
expectations:
  check_index_finds_nearest:
    - type: expect_column_values_to_be_between
      kwargs: {column: matched_share, min_value: {$PARAMETER: index_finds_nearest}}

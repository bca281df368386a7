kind: health
severity: warn
title: The coverage channel has something new to serve
problem: Briefs have no new items left to rotate in
priority: 42
applies_with: [pool]
rule: >-
  Less than the threshold's share of the coverage pool has been served, or every item outside the
  pool has been served.
threshold: 1
needs: [corpus, corpus.items, pool, brief.events, brief.ids]
seen: >-
  {% set pool = rows[0] %}Each brief keeps places for items that none has shown.
  The pool that they draw on holds {{ pool.eligible | things('item') }},
  {{ pool.never_served | count }} of them never served. Outside it are
  {{ pool.unserved_outside | things('item') }} that no brief has held,
  {{ pool.unserved_above_floor_outside | count }} of them scored as important.
why: Coverage slots repeat items that were already served, and cannot reach those outside the pool.
advice: >-
  Widen the pool. The coverage funnel, in the details, shows how many items each condition would
  admit if it alone were relaxed. More such places would only repeat the same items faster.
sample: [eligible, never_served, unserved_outside, unserved_above_floor_outside]
expectations:
  check_pool_exhausted:
    - type: expect_column_values_to_be_between
      kwargs: {column: exhaustion, max_value: {$PARAMETER: pool_exhausted}, strict_max: true}

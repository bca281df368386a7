kind: health
severity: warn
title: Access counters only go up
problem: Access counters went down
priority: 35
rule: No item's counter fell by more than the threshold between snapshots.
threshold: 0
needs: [corpus, history.counter, history.baseline]
lists_faults: true
subject: item_id
seen: >-
  The access counter fell on {{ rows | length | things('item') }}, by
  {{ rows | sum(attribute='counter_fall') | count }} in all.
why: Scores that use the counter have shifted, and the week's search exposure is undercounted.
advice: Look for a restored backup, a migration, or an update that writes the whole row back.
sample: [item_id, path, counter_fall]
sample_order: counter_fall desc, item_id
expectations:
  week_item_changes:
    - type: expect_column_values_to_be_between
      kwargs: {column: counter_fall, max_value: {$PARAMETER: counter_monotonic}}

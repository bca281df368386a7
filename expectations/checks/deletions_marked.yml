kind: health
severity: warn
title: Every deletion is marked
problem: Memories vanished with no mark of deletion
priority: 7
rule: >-
  In a store that marks its deletions, no more live items than the threshold go without a mark. Items
  that were superseded or expired, or whose content is back under a new id, do not count.
threshold: 0
needs: [corpus, history.week, waste.tombstones]
applies_with: [waste.tombstones]
lists_faults: true
seen: >-
  {{ rows | length | things('live item') }} disappeared since the earlier snapshot without being marked
  as deleted, in a store that marks its deletions.
why: Something removes rows outside the usual delete, so memories may be lost with no way to undo it.
advice: >-
  Restore them from a backup. Look for a job,
  a migration or a cascade that deletes rows outright. If the export leaves out deleted rows, include them.
sample: [item_id, path, kind]
sample_order: item_id
expectations:
  check_deletions_marked:
    - type: expect_column_values_to_be_between
      kwargs: {column: vanished, max_value: {$PARAMETER: deletions_marked}}

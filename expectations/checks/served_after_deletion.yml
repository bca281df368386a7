kind: health
severity: warn
title: Deleted items are not served
problem: Deleted items are still served
priority: 10
rule: >-
  No item is served more times than the threshold after its time of deletion, or after the first
  snapshot that lacked it.
threshold: 0
needs: [corpus, history.events, history.deletions]
lists_faults: true
subject: item_id
seen: >-
  {{ rows | length | things('deleted item') }} {{ 'was' if rows | length == 1 else 'were' }} served
  {{ rows | sum(attribute='slots') | things('time') }} after being deleted.
why: Agents are still being told things that someone removed, perhaps because they were wrong or private.
advice: >-
  Look for a cache, a replica or an index that outlives the delete, or a process that still has an
  old copy of the store open.
cases:
  - when: from capabilities where capability = 'delivers_whole_index'
    advice: Remove their lines from the index file, which is still loaded with them.
sample: [item_id, path, gone_at, slots, last_served_at]
sample_order: slots desc, item_id
expectations:
  check_served_after_deletion:
    - type: expect_column_values_to_be_between
      kwargs: {column: slots, max_value: {$PARAMETER: served_after_deletion}}

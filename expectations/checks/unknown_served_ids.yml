kind: health
severity: warn
title: Served ids are in the corpus
problem: Served ids are missing from the corpus
priority: 30
rule: Between two snapshots, no id unknown to all snapshots is served more times than the threshold.
threshold: 0
needs: [corpus, history.events, history.baseline]
lists_faults: true
subject: item_id
seen: >-
  {{ rows | length | things('id') }} that no snapshot has ever held {{ 'was' if rows | length == 1 else 'were' }} served
  {{ rows | sum(attribute='slots') | things('time') }}.
why: Either the server reads a different store, or items are created and deleted between snapshots.
advice: >-
  Check that the source is the store that production reads. If items are short-lived, take snapshots
  more often, with `extract_schedule` in the config.
cases:
  - when: from capabilities where capability = 'delivers_whole_index'
    advice: The index file may name files that do not exist. Remove those lines, or write the files.
sample: [item_id, slots, first_served_at, last_served_at]
sample_order: slots desc, item_id
expectations:
  check_unknown_served_ids:
    - type: expect_column_values_to_be_between
      kwargs: {column: slots, max_value: {$PARAMETER: unknown_served_ids}}

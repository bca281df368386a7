kind: health
severity: warn
title: No write or deletion went wrong
problem: >-
  {{ {'overwritten': 'Long memories were overwritten with short ones',
  'cut_short': 'Many memories end at one length', 'left_behind': "A deletion of a user's memories stopped part-way",
  'in_use': 'Memories that were in use have been deleted'}.get(rows[0].loss, 'A write or a deletion went wrong') }}
priority: 6
rule: >-
  No item of 400 bytes or more lost four fifths of them, short texts do not end at one length, no deletion of a user's items stopped at a round
  number, and what was deleted held under a quarter of last week's results.
needs: [corpus]
passes_with: [signals.earlier_snapshot]
lists_faults: true
subject: item_id
alerts_per: [loss]
public: [loss, says, summary]
seen: "{{ rows | map(attribute='summary') | unique | join(' ') }}"
why: Counts of items do not show such a loss, and it cannot be undone once the backups have passed.
advice: Restore what should not have gone.
cases:
  - when: from failing where loss = 'overwritten'
    advice: Restore these items from a backup, and see whether a write replaces where it should append.
  - when: from failing where loss = 'cut_short'
    advice: See whether the writer, or a column's width, cuts texts off.
  - when: from failing where loss = 'left_behind'
    advice: >-
      If that user was to be deleted, delete the rest. A deletion that lists items first must go through
      every page.
  - when: from failing where loss = 'in_use'
    advice: See what deleted them, and restore them if that was not meant.
sample: [item_id, owner_id, loss, says]
sample_order: loss desc, item_id
expectations:
  check_nothing_lost:
    - type: expect_column_values_to_be_null
      kwargs: {column: item_id}

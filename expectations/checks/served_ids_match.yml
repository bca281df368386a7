kind: health
severity: warn
title: Served ids match the corpus's
problem: The log and the corpus use different ids
priority: 12
rule: >-
  At least the threshold's share of a log's ids are in the corpus, or they cover half of the corpus.
  At most a tenth differ from a stored id only in case, leading zeros or a final .0.
  A threshold of 0 joins the ids regardless.
threshold: 0.1
needs: [corpus]
when_empty: No log names an item, or the corpus is empty.
seen: >-
  Only {{ rows[0].known_ids }} of the {{ rows[0].served_ids }} ids in the {{ rows[0].surface }} log
  match the corpus. The log has {{ rows[0].served_example }}, and the corpus has
  {{ rows[0].stored_example }}.
why: If ids do not join, served items would appear as never served, so exposure is not reported.
advice: >-
  Map item_id to the same key in both sources, under columns, and export ids as text. Then start a
  new home, since this one has archived the ids as they were.
sample: [surface, served_ids, known_ids, misspelt_ids, served_example, stored_example]
expectations:
  served_id_match:
    - type: expect_column_values_to_be_in_set
      kwargs: {column: is_mismatched, value_set: [false]}

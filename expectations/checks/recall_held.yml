kind: health
severity: fail
title: The search still finds what it found
problem: The search no longer finds memories that it did
priority: 2
answers: recall
rule: >-
  The canary's latest run shows no real drop in recall, against the last run that held or slowly
  over 26 weeks. It finds new memories too, and no large share of its sample has vanished.
needs: [recall.compared]
lists_faults: true
alerts_per: [origin, test]
public: [origin, test, outcome, says, shared_by]
seen: >-
  {% for row in rows | unique(attribute='says') %}{{ row.says }}{% if row.shared %} The lost
  memories share their {{ row.shared_by }}. Of those, {{ row.shared }}.{% endif %}{{ '' if
  loop.last else ' ' }}{% endfor %}
why: >-
  A search that misses raises no error, and its log looks as before. The agent answers as if it had
  never been told.
advice: &advice >-
  See what changed since that day, such as the embedding model, k, a threshold or a filter.
  `memcensus explain ITEM --query TEXT --user ID` says why one memory is missed. To accept the new
  level, note the change under `changes` in the config, and run the canary again.
cases:
  - when: from failing where test <> 'gone'
    advice: *advice
  - when: from failing where origin = 'respelt'
    advice: See whether the embedding service still answers in time.
  - when: from failing where test = 'new'
    advice: New memories are missed, so see whether writes still get a vector and reach the index.
  - when: from failing where outcome = 'deleted'
    advice: Some of these memories are no longer in the store. If that was not meant, restore them.
sample: [item_id, origin, test, outcome, place, user_id, kind, written_on]
sample_order: origin desc, lost desc, item_id
expectations:
  check_recall_held:
    - type: expect_column_values_to_be_between
      kwargs: {column: lost, max_value: 0}

kind: health
severity: warn
title: Every record can be told from the others
problem: Some records can be mistaken for others
priority: 45
applies_with: [store]
rule: >-
  At least the threshold's share of records has a unique token (an id or text that identifies it),
  and shares no id, name or path with another, ignoring letter case. A stub needs no token.
threshold: 1
needs: [store]
when_empty: The store holds no record.
subject: item_id
seen: >-
  {{ rows | length | things('record') }} can be mistaken for another:
  {% for problem, group in rows | groupby('problem') %}{{ group | length | count }} with
  {{ problem }}{{ '.' if loop.last else ', ' }}{% endfor %}
why: One writer can overwrite such a record, or take its links, and nothing shows that it happened.
advice: >-
  Rename or merge records that share a name or an id. `memcensus gate STORE STORE --stamp` gives an id
  to each record that has none.
sample: [item_id, problem, shared]
sample_order: problem, shared, item_id

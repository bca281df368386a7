kind: health
severity: warn
title: Every item can be told from the others
problem: Some items can be mistaken for others
priority: 45
applies_with: [store]
rule: >-
  At least the threshold's share of items has a unique token (an id or text that identifies it),
  and shares no id, name or path with another, ignoring letter case. A stub needs no token.
threshold: 1
needs: [store]
when_empty: The store holds no item.
subject: item_id
seen: >-
  {{ rows | length | things('item') }} can be mistaken for another:
  {% for problem, group in rows | groupby('problem') %}{{ group | length | count }} with
  {{ problem }}{{ '.' if loop.last else ', ' }}{% endfor %}
why: One writer can overwrite such an item, or take its links, and nothing shows that it happened.
advice: >-
  Give each item its own name and id.
cases:
  - when: from failing where problem = 'a shared name'
    advice: Give each its own `name` in the frontmatter.
  - when: from failing where problem = 'a shared id'
    advice: Give each its own id.
  - when: from failing where problem like 'a path%'
    advice: Rename one of each pair of files whose paths look the same.
  - when: from failing where problem = 'no unique token'
    advice: Read those whose text is all found in another, and merge them only if their names add nothing.
  - when: >-
      from failing where problem = 'no unique token' and not exists (from capabilities where
      capability = 'delivers_whole_index')
    advice: >-
      To keep them, `memcensus gate STORE STORE --stamp` gives an id to each item that has none.
sample: [item_id, problem, shared]
sample_order: problem, shared, item_id
expectations:
  check_unique_tokens:
    - type: expect_column_values_to_be_null
      kwargs: {column: problem, mostly: {$PARAMETER: unique_tokens}}

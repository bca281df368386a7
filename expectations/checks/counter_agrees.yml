kind: health
severity: warn
title: The recall counter agrees with the search log
problem: Memories that searches returned are not counted as recalled
priority: 32
rule: >-
  Of the live items that an agent's searches returned in the week, at most the threshold's share
  have a counter of 0. It takes 5 such items, and the last day before the snapshot is left out.
threshold: 0.2
needs: [corpus, search.ids]
when_empty: No search in this week's log returned an item that has a counter.
applies_if_empty: false
subject: agent
public: [counter]
seen: >-
  {% set agents = [] %}{% for row in rows if row.item_id == row.example_item_id %}{% set _ = agents.append(row) %}{% endfor -%}
  {% for row in agents[:2] %}The {{ row.counter }} shows 0 recalls for {{ row.uncounted_items | count }} of the
  {{ row.returned_items | things('item') }} that this week's searches
  {%- if row.agent != '(unnamed)' %} by {{ row.agent }}{% endif %} returned.
  {%- if row.full_store_entries %} It is full, at {{ row.full_store_entries | count }} entries, so new
  entries can evict recalled ones.{% endif %}{{ ' ' if not loop.last }}{% endfor %}
  {%- if agents | length > 2 %} It also misses {{ (agents | length - 2) | things('other agent') }}.{% endif %}
why: Ranking, promotion and clean-up that go by the counter treat these items as never used.
advice: >-
  Do not prune or promote by this counter until it is mended. Run one search as that agent, and see
  whether the counter rises. List an agent that is uncounted on purpose as an exception.
cases:
  - when: from failing
    advice: >-
      Do not prune or promote by this counter until it is mended. Run one search as that agent, and
      see whether the counter rises.
  - when: from check_counter_agrees where full_store_entries is not null
    advice: The recall store is full, so cut what background jobs add to it.
  - when: from failing
    advice: List an agent that is uncounted on purpose as an exception.
sample: [item_id, counter, agent, returned_items, uncounted_items]
sample_order: uncounted_items desc, agent, item_id
expectations:
  check_counter_agrees:
    - type: expect_column_values_to_be_between
      kwargs: {column: uncounted_share, max_value: {$PARAMETER: counter_agrees}}

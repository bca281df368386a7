kind: health
severity: warn
title: Few memories are copies
problem: >-
  {% if rows[0].place == 'store' %}{{ rows[0].copies | count }} memories are exact copies of
  others{% else %}Copies of one memory are served together{% endif %}
priority: 22
rule: >-
  Exact copies are no more than the threshold's share of the store, or of a surface's slots. Fewer
  than 10 pass, as do the slots of one or two items.
  A store that does not say who owns an item warns only when over half of it is copies.
threshold: 0.1
needs: [corpus, waste.duplicates]
when_empty: >-
  The store is empty, or it names no owners and its equal texts may be facts that users have in common.
seen: >-
  {% for row in rows %}{% if row.place == 'store' %}{{ row.copies | count }} of
  {{ row.total | things('item') }} ({{ row.copy_share | share }}) are exact duplicates of another, and
  one text is stored {{ row.most_copies | count }} times.{% if row.is_owner_unknown %} The store names
  no owners, so some may be different users' memories.{% endif %}{% else %}Duplicates within one
  {{ row.place }} took {{ row.copies | count }} of the week's {{ row.total | count }} results
  ({{ row.copy_share | share }}).{% endif %}{{ '' if loop.last else ' ' }}{% endfor %}
why: Copies rank together, so they push other memories out of what is served, and cost tokens.
advice: >-
  Delete only the copies that the list marks `merge`. Then make the writer look for the same text, in the same scope, before it adds.
cases:
  - when: from failing
    advice: Delete only the copies that the list marks `merge`.
  - when: from waste_summary where unowned_duplicates > 0
    advice: For rows marked review, first check whose they are.
  - when: from failing
    advice: Then make the writer look for the same text, in the same scope, before it adds.
public: [place]
sample: [place, copies, total, copy_share]
sample_order: place <> 'store', place
list:
  model: item_copies
  order_by: same_as_item_id, item_id
  columns: {item_id: Item, owner: Owner, same_as_item_id: Same text as, action: Action, keep_id: Keep}
expectations:
  check_few_duplicates:
    - type: expect_column_values_to_be_between
      kwargs: {column: judged_share, max_value: {$PARAMETER: few_duplicates}}

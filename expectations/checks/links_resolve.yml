kind: health
severity: warn
title: No link that should lead to an item is broken
problem: Some links are broken
priority: 55
applies_with: [store]
rule: >-
  At least the threshold's share of links resolves. Where the system allows a link to an item that is
  not written yet, only a link to a deleted item, or one that misspells an item's name, counts against it.
threshold: 1
needs: [store]
when_empty: The store holds no link.
subject: target
seen: >-
  {{ rows | length | things('link leads', 'links lead') }} to no item{% set deleted = rows |
  selectattr('deleted_item_id') | list %}{% if deleted %}, {{ deleted | length | count }} because
  of a deletion{% endif %}. The first is {{ rows[0].target }}, in {{ rows[0].item_id }}.
why: A fact is read without the one that qualifies it.
advice: Point each link at the item that it means, or remove it. The nearest name is listed beside it.
sample: [item_id, target, nearest_item_id, deleted_item_id]
sample_order: deleted_item_id nulls last, item_id, target
expectations:
  check_links_resolve:
    - type: expect_column_values_to_be_in_set
      kwargs: {column: is_sound, value_set: [true], mostly: {$PARAMETER: links_resolve}}

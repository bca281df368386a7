kind: health
severity: warn
title: No item is shown to make outcomes worse
problem: "{{ rows | length | things('memory makes', 'memories make') }} outcomes worse"
priority: 9
rule: No item that is live, or was selected this week, has the verdict `hurts` in a holdout.
needs: [holdout.items]
applies_with: [holdout.items]
lists_faults: true
subject: item_id
alerts_per_subject: true
seen: >-
  A holdout shows harm from {{ rows | length | things('item') }}.{% for row in rows[:3] %} Tasks that
  got {{ row.item_id | truncate(120, true) }} had {{ row.in_words }}.{% endfor %}
why: It was withheld at random, so the item itself is the cause, and not the tasks that draw it.
advice: >-
  Read the item. If it is wrong, delete it and the copies that its page lists, and
  store the correction under a new id, so that it is judged afresh. A true one, such as an allergy,
  may lower an outcome and still be needed.
sample: [item_id, effect, low, high, kept, withheld]
sample_order: abs(effect) desc, item_id
expectations:
  check_no_item_hurts:
    - type: expect_column_values_to_be_between
      kwargs: {column: faults, max_value: 0}

kind: health
severity: warn
title: Items keep their kind
problem: Many memories were promoted or moved to another kind
priority: 33
rule: >-
  No more than the threshold's share of the earlier snapshot changes kind in a week. A kind with 50 or
  more other items, which its arrivals outnumber, is judged by their share of it. Fewer than 20 moves pass.
threshold: 0.2
needs: [corpus, history.week, waste.kinds]
applies_with: [waste.kinds]
lists_faults: true
seen: >-
  {{ rows | sum(attribute='moved') | things('item') }} changed kind in the week.
  {{ rows[0].moved | count }} moved to {{ rows[0].later_kind }}, chiefly from
  {{ rows[0].earlier_kind }}, and are now {{ rows[0].kind_share | share }} of it.
why: A promotion rule that is too easy to meet fills the lasting tier with passing remarks.
advice: >-
  Move back those in the list that do not belong. Unless
  this was a planned migration, raise the bar for promotion.
sample: [later_kind, earlier_kind, moved, kind_items, kind_share, store_share]
sample_order: moved desc, later_kind
list:
  model: week_item_moves
  where: not has_vanished
  order_by: later_kind, item_id
  columns: {item_id: Item, earlier_kind: Kind before, later_kind: Kind now}
expectations:
  check_kinds_stable:
    - type: expect_column_values_to_be_between
      kwargs: {column: judged_share, max_value: {$PARAMETER: kinds_stable}}

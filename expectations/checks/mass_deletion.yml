kind: health
severity: warn
title: The store has not lost a large part
problem: A large part of the store is gone
priority: 5
rule: >-
  No more than the threshold's share of the earlier snapshot is gone. Content that came back under a
  new id does not count.
threshold: 0.1
needs: [corpus, history.baseline]
when_empty: The earlier snapshot held no item.
seen: >-
  {{ rows[0].lost | things('item') }} went since {{ rows[0].baseline_as_of[:10] }}, which is
  {{ rows[0].lost_share | share }} of the store then.
why: A failed reindex or a wrong clean-up looks like this, and it makes coverage seem to improve.
advice: If nobody meant it, restore the store. The list has what went.
sample: [baseline_items, deleted, reingested, lost, lost_share]
list:
  model: week_item_changes
  where: is_deleted and not is_replaced
  order_by: item_id
  columns: {item_id: Item, path: Path}
expectations:
  check_mass_deletion:
    - type: expect_column_values_to_be_between
      kwargs: {column: lost_share, max_value: {$PARAMETER: mass_deletion}}

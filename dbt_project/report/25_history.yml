id: history
title: Changes in the store
lead:
  - The store gained {corpus.week.added} items and lost {corpus.week.deleted}; {corpus.week.reingested} of the new ones are old content under a new id.
  - Searches raised the counters of {search.week.counted_items} items.

figures:
  - id: corpus.week.added
    label: Items added
    value: history_summary.added
    universe: &between Snapshots from {baseline_as_of} to {snapshot_as_of}
    needs: &week [corpus, history.week]
  - id: corpus.week.deleted
    label: Items deleted
    value: history_summary.deleted
    universe: *between
    needs: *week
  - id: corpus.week.reingested
    label: Items ingested again under a new id
    value: history_summary.reingested
    universe: *between
    needs: *week
  - id: corpus.week.vanished
    label: Items gone with no mark of deletion
    value: waste_summary.vanished
    universe: Items deleted since the earlier snapshot
    needs: [corpus, history.week, waste.tombstones]
  - id: corpus.week.changed_kind
    label: Items moved to another kind
    value: waste_summary.changed_kind
    universe: Items that are live in both snapshots
    needs: [corpus, history.week, waste.kinds]
  - id: search.week.counted_items
    label: Items whose counter rose
    value: history_summary.counted_items
    universe: *between
    needs: &counters [corpus, history.week, history.rises]
  - id: search.week.counter_rise
    label: Rise in the counters
    value: history_summary.counter_rise
    universe: *between
    needs: *counters
  - id: search.week.counter_top10_share
    label: Top 10 items' share of that rise
    value: history_summary.counter_top10_share
    unit: share
    universe: *between
    needs: *counters
    undefined: No counter rose in the week.
  - id: exposure.no_record_reingested
    label: No record, but served under an earlier id
    value: reingested_summary.items
    universe: Live items with no record, matched by content hash
    needs: [corpus, exposure.described, history.snapshots]

tables:
  - id: week_item_changes
    title: The week's changes
    needs: [corpus, history.baseline]
    order_by: is_deleted desc, counter_rise desc, item_id
    folded: true
    columns: {item_id: Item, path: Path, is_added: Added, is_deleted: Deleted, is_reingested: Old content, counter_rise: Counter rise, counter_fall: Counter fall}
  - id: week_item_moves
    title: Items that vanished unmarked or changed kind
    needs: [corpus, history.baseline]
    order_by: has_vanished desc, item_id
    folded: true
    columns: {item_id: Item, path: Path, has_vanished: Vanished, earlier_kind: Kind before, later_kind: Kind now}
  - id: reingested_items
    title: Items that were served under an earlier id
    needs: [corpus, history.snapshots]
    folded: true
    columns: {item_id: Item, path: Path, earlier_item_id: Earlier id}

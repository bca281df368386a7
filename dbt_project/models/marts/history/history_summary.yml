models:
  - name: history_summary
    description: >-
      One row on how the corpus changed since the baseline snapshot; none without one.
    columns:
      - name: baseline_as_of
        data_type: timestamp
        description: "The as-of of the earlier snapshot: last week's, else the nearest to the week's start."
      - name: snapshot_as_of
        data_type: timestamp
        description: The as-of of this one.
      - name: added
        data_type: bigint
        description: Items that appeared since the baseline snapshot.
      - name: deleted
        data_type: bigint
        description: Items deleted since the baseline snapshot.
      - name: reingested
        data_type: bigint
        description: Added items with the content hash of a deleted one.
      - name: lost
        data_type: bigint
        description: Deleted items whose content did not come back.
      - name: baseline_items
        data_type: bigint
        description: Live items in the baseline snapshot.
      - name: counted_items
        data_type: bigint
        description: Items whose access counter rose, deleted ones included.
      - name: counter_rise
        data_type: bigint
        description: The sum of the access counters' rises.
      - name: counter_top10_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of that sum on the 10 items that rose most.

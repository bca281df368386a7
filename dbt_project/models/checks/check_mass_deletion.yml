models:
  - name: check_mass_deletion
    description: One row on the share of the baseline snapshot that is gone.
    columns:
      - name: baseline_as_of
        data_type: timestamp
        description: The as-of of the earlier snapshot.
      - name: baseline_items
        data_type: bigint
        description: Live items in it.
      - name: deleted
        data_type: bigint
        description: Items deleted since.
      - name: reingested
        data_type: bigint
        description: Added items with the content of a deleted one.
      - name: lost
        data_type: bigint
        description: Deleted items whose content did not come back.
      - name: lost_share
        data_type: double
        config: {meta: {unit: share}}
        description: lost / baseline_items.

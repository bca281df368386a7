models:
  - name: reach_summary
    description: One row, on the items that could have been served, and on those that came back.
    columns:
      - name: new_items
        data_type: bigint
        description: Live items under 7 days old.
      - name: undated_items
        data_type: bigint
        description: Live items with no date.
      - name: established_items
        data_type: bigint
        description: Live items that are not new, machine-written or always loaded.
      - name: established_no_record
        data_type: bigint
        description: Those with no record.
      - name: established_no_record_share
        data_type: double
        config: {meta: {unit: share}}
        description: established_no_record / established_items.
      - name: established_floor_items
        data_type: bigint
        description: Established items above the floor.
      - name: established_floor_no_record
        data_type: bigint
        description: Those with no record.
      - name: comeback_days
        data_type: bigint
        description: How many days before as-of the comeback share starts from.
      - name: dormant_items
        data_type: bigint
        description: Live items that were stored then, and had no record. Machine-written and always-loaded ones are left out.
      - name: comeback_items
        data_type: bigint
        description: Those that a log shows as served since.
      - name: comeback_share
        data_type: double
        config: {meta: {unit: share}}
        description: comeback_items / dormant_items.
      - name: uncounted_items
        data_type: bigint
        description: Live items that the search log returned, and whose counter is 0.

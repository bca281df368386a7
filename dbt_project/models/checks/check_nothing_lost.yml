models:
  - name: check_nothing_lost
    description: One row per item that was overwritten, cut short, left behind by a deletion, or deleted while in use.
    columns:
      - name: item_id
        data_type: varchar
        description: The item.
      - name: owner_id
        data_type: varchar
        description: Whose it is.
      - name: loss
        data_type: varchar
        description: overwritten, cut_short, left_behind or in_use.
      - name: items
        data_type: bigint
        description: The items that share its fate.
      - name: says
        data_type: varchar
        description: What became of it.
      - name: summary
        data_type: varchar
        description: The same, for them all.

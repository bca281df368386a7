models:
  - name: check_few_duplicates
    description: >-
      One row for the store and for each surface, on the share that copies take.
    columns:
      - name: place
        data_type: varchar
        description: store, brief or search.
      - name: copies
        data_type: bigint
        description: Duplicate items, or duplicate slots.
      - name: total
        data_type: bigint
        description: Live items, or slots.
      - name: most_copies
        data_type: bigint
        description: The size of the store's largest group of copies.
      - name: is_owner_unknown
        data_type: boolean
        description: The copies may belong to different users.
      - name: copy_share
        data_type: double
        config: {meta: {unit: share}}
        description: copies / total.
      - name: judged_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share without copies that are not listed; 0 for too few, and NULL where users' common facts could explain it.

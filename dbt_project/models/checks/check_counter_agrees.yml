models:
  - name: check_counter_agrees
    description: >-
      One row per counter, agent and uncounted item that its searches returned in the week. An agent
      with none has one row.
    columns:
      - name: counter
        data_type: varchar
        description: The access counter, or a recall store.
      - name: agent
        data_type: varchar
        description: Who searched.
      - name: returned_items
        data_type: bigint
        description: Live items that its searches returned, up to a day before the snapshot.
      - name: uncounted_items
        data_type: bigint
        description: Those whose counter is 0.
      - name: example_item_id
        data_type: varchar
        description: One of them.
      - name: uncounted_share
        data_type: double
        config: {meta: {unit: share}}
        description: uncounted_items / returned_items; 0 where they are too few to judge.
      - name: full_store_entries
        data_type: bigint
        description: A recall store's entries, if it is at its cap.
      - name: item_id
        data_type: varchar
        description: The uncounted item.

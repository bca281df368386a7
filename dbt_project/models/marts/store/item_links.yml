models:
  - name: item_links
    description: One row per record and another record that it links to.
    config: {meta: {needs: [store]}}
    columns:
      - name: from_item_id
        data_type: varchar
        description: The record that has the link.
      - name: to_item_id
        data_type: varchar
        description: The record that it leads to.

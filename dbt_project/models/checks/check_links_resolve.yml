models:
  - name: check_links_resolve
    description: One row per link to another record, or to nothing.
    columns:
      - name: item_id
        data_type: varchar
        description: The record that holds the link.
      - name: target
        data_type: varchar
        description: The target as written.
      - name: nearest_item_id
        data_type: varchar
        description: For a dangling link, the record with the nearest name.
      - name: deleted_item_id
        data_type: varchar
        description: The deleted record that it meant, if one is known.
      - name: is_sound
        data_type: boolean
        description: Whether it resolves, or dangles in a way that the system allows.

models:
  - name: item_copies
    description: One row per live item beyond the first with the same owner and content.
    config:
      meta:
        needs: [corpus, waste.duplicates]
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: owner
        data_type: varchar
        description: The user whose item it is, if the store says.
      - name: same_as_item_id
        data_type: varchar
        description: The first item with that content.
      - name: action
        data_type: varchar
        description: What the clean-up list says to do with it, if anything.
      - name: keep_id
        data_type: varchar
        description: The item that the clean-up list keeps in its place, or compares it with.

models:
  - name: dangling_links
    description: One row per record and target that resolves to nothing.
    columns:
      - name: from_item_id
        data_type: varchar
        description: The record that holds the link.
      - name: target
        data_type: varchar
        description: The target as written, without label or heading.
      - name: source
        data_type: varchar
        description: The source kind.
      - name: nearest_item_id
        data_type: varchar
        description: The record whose name, alias or file stem is most like the target.
      - name: name_match_share
        data_type: double
        config: {meta: {unit: share}}
        description: How alike the two names are, by edit distance.
      - name: deleted_item_id
        data_type: varchar
        description: The deleted record that the link meant, where the archive has seen one.
      - name: is_unwritten
        data_type: boolean
        description: >-
          The system allows a link to a record that is not written yet, and this one names no
          deleted record, and misspells no live one.

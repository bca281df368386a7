models:
  - name: exposure_summary
    description: One row that splits the live corpus by surface. What is not measurable is NULL.
    columns:
      - name: surfaces
        data_type: varchar
        description: The observed surfaces, in words.
      - name: live_union
        data_type: bigint
        description: Live items with a record on an observed surface.
      - name: exposed_share
        data_type: double
        config: {meta: {unit: share}}
        description: live_union / live items.
      - name: no_record
        data_type: bigint
        description: Live items with a record on no observed surface.
      - name: in_both
        data_type: bigint
        description: Live items with a record on both surfaces.
      - name: live_items
        data_type: bigint
        description: Items in the snapshot; NULL without a corpus.
      - name: no_record_share
        data_type: double
        config: {meta: {unit: share}}
        description: no_record / live items.
      - name: floor_items
        data_type: bigint
        description: Live items whose importance or pain reaches the floor.
      - name: floor_no_record
        data_type: bigint
        description: Live items above the floor that have no record.

models:
  - name: corpus_partition
    description: One row per part of the live corpus that has items, by observed surface.
    columns:
      - name: part_order
        data_type: integer
        description: The part's place in charts.
      - name: items
        data_type: bigint
        description: Live items in the group.
      - name: part
        data_type: varchar
        description: Brief only, Both, Search only or No record.
      - name: share
        data_type: double
        config: {meta: {unit: share}}
        description: items / live items.

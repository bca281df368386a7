models:
  - name: int_store_parts
    description: One row, saying whether the snapshot has a Markdown store, and which indexes.
  - name: int_index_entries
    description: One row per index and id that it names in the run's snapshot.

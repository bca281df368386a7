sources:
  - name: archive
    tables:
      - {name: sessions, description: "A sign that a session ran, or of what it did with the memory."}
      - {name: index_files, description: "A change in an index file's size, or in how much of it loads."}

models:
  - name: stg_sessions
    description: >-
      One row per event of a session: with_memory or without_memory for each day on which it ran,
      wrote_index, and opened_record where it saw a record in a way that no log counts.
  - name: stg_index_files
    description: One row per change of an index file, counted as its loader counts it.

models:
  - name: loaded_files
    description: One row per index file, and per other file that is loaded up to a cap.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, or the index file's path.
      - name: is_index
        data_type: boolean
        description: It is the store's index file.
      - name: lines
        data_type: bigint
        description: An index file's lines, as its loader counts them.
      - name: lines_beyond_cap
        data_type: bigint
        description: Its lines that never load.
      - name: characters_beyond_cap
        data_type: bigint
        description: Its characters that never load.
      - name: first_cut_line
        data_type: bigint
        description: The first line of an index file that does not load.
      - name: is_cut
        data_type: boolean
        description: Part of it never loads. NULL where no cap is known.

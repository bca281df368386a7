models:
  - name: files_left_out
    description: One row per file in a source's folder that the newest load did not read.
    columns:
      - name: source
        data_type: varchar
        description: The source's name.
      - name: file
        data_type: varchar
        description: The file's name below the folder.
      - name: reason
        data_type: varchar
        description: Why it was left out.

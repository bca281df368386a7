models:
  - name: check_unique_tokens
    description: One row per live Markdown record.
    columns:
      - name: item_id
        data_type: varchar
        description: Its path within the store.
      - name: shared
        data_type: varchar
        description: The id or name that it shares with another record.
      - name: problem
        data_type: varchar
        description: Why it is not uniquely identifiable, if so.

models:
  - name: incomplete_searches
    config: {meta: {needs: [search.events]}}
    description: One row per search of the week whose record lacks some or all of its results.
    columns:
      - name: source
        data_type: varchar
        description: The source kind.
      - name: request_id
        data_type: varchar
        description: The search. A span is named by its trace id and its span id.
      - name: searched_at
        data_type: timestamp
        description: When it began.
      - name: returned
        data_type: bigint
        description: How many results it returned, where the record shows that.
      - name: ids_logged
        data_type: bigint
        description: How many of their ids could be recovered.
      - name: is_truncated
        data_type: boolean
        description: Some ids were recovered. Otherwise none was, and it is not counted as a request.
      - name: problem
        data_type: varchar
        description: The same in words.

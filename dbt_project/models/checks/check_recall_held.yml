models:
  - name: check_recall_held
    description: One row per query that was lost in a real drop of recall.
    columns:
      - name: item_id
        data_type: varchar
        description: The memory that it should find.
      - name: origin
        data_type: varchar
        description: generated, labelled, or respelt for a generated query that was misspelt on purpose.
      - name: test
        data_type: varchar
        description: step or slow against an earlier run, new for memories that it did not ask for, gone for deleted ones, or nothing if no query found its memory.
      - name: user_id
        data_type: varchar
        description: Whom it was asked as.
      - name: kind
        data_type: varchar
        description: The memory's kind.
      - name: written_on
        data_type: date
        description: When the memory was written.
      - name: outcome
        data_type: varchar
        description: As in recall_queries.
      - name: place
        data_type: bigint
        description: Its rank in the deeper search.
      - name: lost
        data_type: bigint
        description: The queries that were lost in this test.
      - name: says
        data_type: varchar
        description: The test's result, in a sentence that names nobody.
      - name: shared_by
        data_type: varchar
        description: What the lost memories have in common, of owner, kind and date of writing.
      - name: shared
        data_type: varchar
        description: The same, with the values.

models:
  - name: recall_summary
    description: One row, on the latest canary run that belongs to the week.
    columns:
      - name: generated_queries
        data_type: bigint
        description: Queries that were made of a memory's own words.
      - name: generated_found
        data_type: bigint
        description: Those for which the search returned that memory, or an exact copy.
      - name: generated_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of generated queries that found their memory. It detects a change, and does not estimate the recall of real questions.
      - name: labelled_queries
        data_type: bigint
        description: The user's labelled questions.
      - name: labelled_found
        data_type: bigint
        description: Those for which the search returned an expected memory.
      - name: labelled_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of labelled questions for which the search, with its own settings, returned an expected memory.
      - name: deleted_questions
        data_type: bigint
        description: Labelled questions none of whose expected memories is in the store. They count as lost.
      - name: ran
        data_type: varchar
        description: When the run began.
      - name: clean_up_lost_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of the queries that would no longer find their memory if the clean-up list were followed.

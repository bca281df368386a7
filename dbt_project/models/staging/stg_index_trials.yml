models:
  - name: stg_index_trials
    description: Each snapshot's changes in the trials of a vector index.

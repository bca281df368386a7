models:
  - name: stg_vectors
    description: Each snapshot's changes in the facts about the vectors.

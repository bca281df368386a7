models:
  - name: stg_pairs
    description: Each snapshot's changes in the pairs that are chosen for the judge.

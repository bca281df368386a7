models:
  - name: stg_recall
    description: One row per query of a canary run, with where its memory came back.

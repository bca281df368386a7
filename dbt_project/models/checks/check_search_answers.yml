models:
  - name: check_search_answers
    description: One row for the week's log, and one for the latest canary run.
    columns:
      - name: witness
        data_type: varchar
        description: log or canary.
      - name: calls
        data_type: bigint
        description: Calls for semantic ranking, or the canary's queries.
      - name: failed_calls
        data_type: bigint
        description: Those that ended in an error; all of them when the canary found nothing.
      - name: failed_share
        data_type: double
        config: {meta: {unit: share}}
        description: Their share.

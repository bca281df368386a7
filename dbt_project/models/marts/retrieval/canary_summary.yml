models:
  - name: canary_summary
    description: One row for the latest canary run that belongs to the week.
    columns:
      - name: calls
        data_type: bigint
        description: Queries sent, decoys included.
      - name: errors
        data_type: bigint
        description: Those that got no readable answer.
      - name: ran_at
        data_type: timestamp
        description: When the run began.
      - name: controls
        data_type: bigint
        description: Queries made of a record's own words.
      - name: controls_found
        data_type: bigint
        description: Those that found their record.
      - name: paraphrases
        data_type: bigint
        description: Paraphrases that could be judged.
      - name: paraphrases_found
        data_type: bigint
        description: Those that found their record.
      - name: latency_p50_s
        data_type: double
        description: The median time of an answered paraphrase.
      - name: ran
        data_type: varchar
        description: ran_at, as text.
      - name: control_share
        data_type: double
        config: {meta: {unit: share}}
        description: controls_found / controls.
      - name: paraphrase_share
        data_type: double
        config: {meta: {unit: share}}
        description: paraphrases_found / paraphrases.
      - name: verdict
        data_type: varchar
        description: semantic works, lexical only, inconclusive or down; NULL with no run.
      - name: only_canary_items
        data_type: bigint
        description: Items that the search log shows only for the canary's queries.

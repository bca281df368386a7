models:
  - name: canary_calls
    description: One row per query for the probes, in the latest canary run that belongs to the week.
    columns:
      - name: searched_at
        data_type: timestamp
        description: When it was sent.
      - name: target_id
        data_type: varchar
        description: The record that it should find.
      - name: latency_s
        data_type: double
        description: How long the answer took.
      - name: error
        data_type: varchar
        description: Why there was no answer, if so.
      - name: results
        data_type: bigint
        description: The ids that came back.
      - name: query
        data_type: varchar
        description: paraphrase, control or decoy.
      - name: outcome
        data_type: varchar
        description: found or missed; a paraphrase is not judged when its control missed too.

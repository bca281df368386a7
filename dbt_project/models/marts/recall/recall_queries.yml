models:
  - name: recall_queries
    description: One row per query of the latest canary run that belongs to the week.
    config: {meta: {needs: [recall.run]}}
    columns:
      - name: query_id
        data_type: varchar
        description: A hash that stays the same from run to run.
      - name: origin
        data_type: varchar
        description: generated from a memory's own words, or labelled by the user.
      - name: item_id
        data_type: varchar
        description: The memory that it should find, or one of them.
      - name: user_id
        data_type: varchar
        description: Whom it was asked as.
      - name: owner_id
        data_type: varchar
        description: The memory's owner.
      - name: kind
        data_type: varchar
        description: The memory's kind.
      - name: created_at
        data_type: timestamp
        description: When the memory was written.
      - name: is_found
        data_type: boolean
        description: The search, with its own settings, returned it or an exact copy.
      - name: outcome
        data_type: varchar
        description: found, ranked too low, under the threshold, filtered out, not returned, deleted or error.
      - name: place
        data_type: bigint
        description: Its rank, in the deeper search if it was missed. NULL if no k would return it.
      - name: score
        data_type: double
        description: Its score.
      - name: is_distance
        data_type: boolean
        description: The search's scores rise with rank.
      - name: found_ids
        data_type: varchar[]
        description: The expected ids that were returned.
      - name: todays_k
        data_type: bigint
        description: The most results that any query of the run got.
      - name: reach
        data_type: bigint
        description: The largest k that the run can answer for.
      - name: judges_levers
        data_type: boolean
        description: The levers' cost in recall is measured on these queries.
      - name: error
        data_type: varchar
        description: Why there was no answer, if so.

models:
  - name: result_levers
    description: One row per surface and lever, with the week's organic results as that lever would leave them.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: step
        data_type: bigint
        description: The row's order. The first is the week as it was logged.
      - name: lever
        data_type: varchar
        description: The change, in words.
      - name: k
        data_type: bigint
        description: The most results that a request keeps.
      - name: min_score
        data_type: double
        description: The lowest score that is kept.
      - name: max_distance
        data_type: double
        description: The highest score that is kept, where lower is better.
      - name: drops_duplicates
        data_type: boolean
        description: Slots that repeat an earlier one's owner and content are dropped.
      - name: drops_stale
        data_type: boolean
        description: Items that were superseded or expired when served are dropped.
      - name: requests
        data_type: bigint
        description: The week's organic requests.
      - name: slots
        data_type: bigint
        description: The slots that remain. NULL if the lever is not measurable.
      - name: tokens
        data_type: bigint
        description: Their tokens, by the source's count or else as bytes / 4.
      - name: tokens_saved
        data_type: bigint
        description: Today's tokens less these.
      - name: saved_share
        data_type: double
        config: {meta: {unit: share}}
        description: Their share of today's tokens.
      - name: distinct_items
        data_type: bigint
        description: The ids that are still served.
      - name: items_lost
        data_type: bigint
        description: The ids that no longer are.
      - name: empty_requests
        data_type: bigint
        description: Requests with no result. NULL if the week's log holds no empty request.
      - name: newly_empty
        data_type: bigint
        description: Requests that lose all their results.
      - name: reason
        data_type: varchar
        description: Why the lever, or on the first row the tokens, cannot be measured.
      - name: caveat
        data_type: varchar
        description: Why the surface's figures are estimates.
      - name: recall_change
        data_type: double
        config: {meta: {unit: share}}
        description: What it would do to the share of the canary's queries that find their memory.
      - name: recall_basis
        data_type: varchar
        description: The queries that this was measured on, or unmeasured.

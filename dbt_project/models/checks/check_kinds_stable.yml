models:
  - name: check_kinds_stable
    description: >-
      One row per kind that items moved to, in a week with 20 moves or more.
    columns:
      - name: later_kind
        data_type: varchar
        description: The kind that they moved to.
      - name: earlier_kind
        data_type: varchar
        description: The kind that most came from.
      - name: moved
        data_type: bigint
        description: Items that moved to it.
      - name: kind_items
        data_type: bigint
        description: Its live items now.
      - name: kind_share
        data_type: double
        config: {meta: {unit: share}}
        description: moved / kind_items.
      - name: store_share
        data_type: double
        config: {meta: {unit: share}}
        description: All the week's moves, as a share of the baseline snapshot.
      - name: judged_share
        data_type: double
        config: {meta: {unit: share}}
        description: store_share, or kind_share where the arrivals outnumber 50 or more other items.

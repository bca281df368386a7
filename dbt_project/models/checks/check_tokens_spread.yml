models:
  - name: check_tokens_spread
    description: >-
      One row per long item among those that took most of a surface's tokens, or the surface's first
      item where none is long.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.
      - name: slots
        data_type: bigint
        description: Its slots.
      - name: tokens_each
        data_type: bigint
        description: Its tokens in one slot.
      - name: median_tokens
        data_type: bigint
        description: The same for the median item served.
      - name: token_share
        data_type: double
        config: {meta: {unit: share}}
        description: Its share of the surface's tokens.
      - name: heavy_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of all the surface's long items here.

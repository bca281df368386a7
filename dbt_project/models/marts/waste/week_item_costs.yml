models:
  - name: week_item_costs
    description: >-
      One row per surface and item served in the week, with its tokens and its wasted slots. Probes
      are left out.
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
      - name: has_content
        data_type: boolean
        description: A snapshot has its content's hash.
      - name: tokens_each
        data_type: double
        description: Its tokens in one slot; NULL where they are not known.
      - name: is_estimated
        data_type: boolean
        description: They are not the source's own count.
      - name: duplicate_slots
        data_type: bigint
        description: Requests in which it repeated the content of another item.
      - name: superseded_slots
        data_type: bigint
        description: Its slots after it was replaced.
      - name: expired_slots
        data_type: bigint
        description: Its slots after it expired.
      - name: stale_slots
        data_type: bigint
        description: Its slots after the earlier of the two.
      - name: overdue_slots
        data_type: bigint
        description: Those that came over 5 minutes after.
      - name: undated_slots
        data_type: bigint
        description: Its slots that may have come before or after an undated replacement.
      - name: rank
        data_type: bigint
        description: Its place by tokens, from 1.
      - name: tokens
        data_type: double
        description: slots * tokens_each.
      - name: token_share
        data_type: double
        config: {meta: {unit: share}}
        description: Its share of the surface's tokens.
      - name: median_tokens
        data_type: double
        description: The median tokens_each of the surface's items.
      - name: is_heavy
        data_type: boolean
        description: It is long, and among the few that take most tokens; NULL with too little traffic to say.

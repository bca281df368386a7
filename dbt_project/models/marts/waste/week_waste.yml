models:
  - name: week_waste
    description: >-
      One row per surface with a request in the week, on its tokens and wasted slots. Probes are
      left out. A column is NULL where it is not measurable.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: slots
        data_type: bigint
        description: The week's slots.
      - name: duplicate_slots
        data_type: bigint
        description: Items beyond the first with the same content, within a request.
      - name: superseded_slots
        data_type: bigint
        description: Slots that held an item after it was replaced.
      - name: expired_slots
        data_type: bigint
        description: Slots that held an item after it expired.
      - name: undated_slots
        data_type: bigint
        description: Slots that may have come before or after an undated replacement.
      - name: compared_slots
        data_type: bigint
        description: Slots whose content is known.
      - name: sized_slots
        data_type: bigint
        description: Slots whose tokens are known or estimated.
      - name: repeating_items
        data_type: bigint
        description: Items with a duplicate slot.
      - name: is_estimated
        data_type: boolean
        description: Some tokens are estimated from size.
      - name: tokens
        data_type: bigint
        description: Tokens served.
      - name: top10_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share of them on the 10 items that took most.
      - name: heavy_share
        data_type: double
        config: {meta: {unit: share}}
        description: The share on the long items among those that took most; NULL with too little traffic to say.

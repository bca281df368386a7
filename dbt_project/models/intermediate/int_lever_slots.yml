models:
  - name: int_lever_slots
    description: One row per organic slot of the week, on the surfaces whose log has ranks or scores.
    columns:
      - name: surface
        data_type: varchar
        description: brief or search.
      - name: request_number
        data_type: bigint
        description: Stands for the request, in this table only.
      - name: item_number
        data_type: bigint
        description: Stands for the item, in this table only.
      - name: place
        data_type: bigint
        description: One more than the request's slots with a better rank.
      - name: score
        data_type: double
        description: The logged score.
      - name: score_step
        data_type: tinyint
        description: The sign of the score's change from the rank before.
      - name: tokens
        data_type: double
        description: The item's own count, or else its bytes / 4.
      - name: is_sized
        data_type: boolean
        description: The tokens are from its size.
      - name: has_content
        data_type: boolean
        description: The hash of its content is known.
      - name: is_undated
        data_type: boolean
        description: No snapshot holds the item, or it may or may not have been replaced by then.
      - name: is_stale
        data_type: boolean
        description: It had been replaced, or had expired, when it was served.
      - name: is_duplicate
        data_type: boolean
        description: An earlier slot of the request has the same owner and content.
      - name: is_fresh_duplicate
        data_type: boolean
        description: The same, among the slots that are not stale.

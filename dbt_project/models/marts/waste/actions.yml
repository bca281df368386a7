models:
  - name: actions
    description: >-
      The clean-up list, with one row per item and action. An item to merge or retire has no other
      row, and is no row's keep_id. Nor is an item that a holdout shows to hurt.
    columns:
      - name: item_id
        data_type: varchar
        description: The item's id, as text.
      - name: owner
        data_type: varchar
        description: The item's owner, where the store names one.
      - name: action
        data_type: varchar
        description: merge, retire, shorten, reindex or review.
      - name: reason
        data_type: varchar
        description: Why, as a sentence.
      - name: keep_id
        data_type: varchar
        description: The item that stays in its place. For a review, the item to compare it with.
      - name: tokens_saved
        data_type: bigint
        description: Tokens of the week's requests that the action would have spared; NULL where that is not known.
      - name: tokens_stored
        data_type: bigint
        description: The item's own tokens, or its bytes / 4.
      - name: path
        data_type: varchar
        description: The item's path in the audited system.

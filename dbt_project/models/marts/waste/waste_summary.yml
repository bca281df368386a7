models:
  - name: waste_summary
    description: >-
      One row on the store's copies, its stale items and the clean-up list. A column is NULL where
      it is not measurable.
    columns:
      - name: live_items
        data_type: bigint
        description: Live items.
      - name: hashed_items
        data_type: bigint
        description: Those with a content hash.
      - name: signed_items
        data_type: bigint
        description: Those that can be compared for near duplicates.
      - name: typed_items
        data_type: bigint
        description: Those with a kind.
      - name: duplicates
        data_type: bigint
        description: Live items beyond the first with the same owner and content. Empty items are left out.
      - name: listed_duplicates
        data_type: bigint
        description: Those that are not stale, machine-written or always loaded.
      - name: unowned_duplicates
        data_type: bigint
        description: Duplicates that may belong to different users.
      - name: near_duplicates
        data_type: bigint
        description: Other live items with nearly the words of another of their owner.
      - name: most_copies
        data_type: bigint
        description: The size of the largest group of listed copies, with the item to keep.
      - name: superseded
        data_type: bigint
        description: Live items that a live item replaces.
      - name: expired
        data_type: bigint
        description: Live items past their expiry.
      - name: listed_items
        data_type: bigint
        description: Items on the clean-up list.
      - name: to_merge
        data_type: bigint
        description: Items to merge.
      - name: to_retire
        data_type: bigint
        description: Items to retire.
      - name: to_shorten
        data_type: bigint
        description: Items to shorten.
      - name: to_reindex
        data_type: bigint
        description: Items to reindex.
      - name: to_review
        data_type: bigint
        description: Items to review.
      - name: tokens_saved
        data_type: bigint
        description: Tokens of the week's requests that the list would have spared.
      - name: vanished
        data_type: bigint
        description: Items gone with no mark since the baseline snapshot, from a store that marks deletions.
      - name: changed_kind
        data_type: bigint
        description: Items of another kind than in the baseline snapshot.
